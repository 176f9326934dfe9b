package load

import (
	"maps"
	"path/filepath"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
)

// collectLabFiles fills in [play.Lab.Home] for each lab. A lab also gets the files of the labs before it, because
// a learner who opens it by a link has not been given those yet.
func collectLabFiles(f *file, l *Lesson) {
	earlier := memfs.Contents{}
	for _, cases := range l.Cases {
		for _, step := range cases {
			if step.Lab == nil {
				continue
			}
			step.Lab.Home = maps.Clone(earlier)
			for _, listed := range step.Lab.Files {
				addLabFiles(f, l, listed, step.Lab.Home)
			}
		}
		// Each task of an exam has a home of its own.
		if lab := cases[0].Lab; lab != nil && !l.IsExam() {
			earlier = lab.Home
		}
	}
}

// addLabFiles adds one of the lesson's files to a home, or all the files in one of its folders.
func addLabFiles(f *file, l *Lesson, listed play.Word, home memfs.Contents) {
	found, path := false, inHome(listed.Value)
	for name, data := range l.Files {
		isFolder := strings.HasSuffix(name, "/")
		if !isFolder && (name == path || strings.HasPrefix(name, path+"/")) {
			home[name] = data
			found = true
		}
	}
	if _, hasSource := home[l.SourcePath()]; hasSource {
		source := filepath.Base(l.Path)
		f.Errorf(listed.Line, "%q would give the learner %s, which has the answers", listed.Value, source)
	} else if !found {
		f.Errorf(listed.Line, "the lesson's folder has no file %q", listed.Value)
	}
}
