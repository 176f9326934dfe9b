package lessons

import (
	"maps"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
)

func inHome(name string) string { return memfs.Abs(memfs.Home, name) }

// packHomes gathers the files that each lab gives the learner. A step that is opened by a link has those of the steps before it too.
func (f *file) packHomes(l *lesson) {
	earlier := memfs.Contents{}
	for _, forms := range l.forms {
		if l.ID == play.ExamID {
			earlier = memfs.Contents{}
		}
		for _, form := range forms {
			if form.Lab != nil {
				form.Lab.Home = maps.Clone(earlier)
				for _, listed := range form.Lab.Files {
					f.pack(l, listed, form.Lab.Home)
				}
			}
		}
		if lab := forms[0].Lab; lab != nil {
			earlier = lab.Home
		}
	}
}

func (f *file) pack(l *lesson, listed play.Word, home memfs.Contents) {
	found, at := false, inHome(listed.Value)
	for name, data := range l.files {
		if !strings.HasSuffix(name, "/") && (name == at || strings.HasPrefix(name, at+"/")) {
			home[name], found = data, true
		}
	}
	if _, givesAnswers := home[inHome(l.source)]; givesAnswers {
		f.complain(listed.Line, "%q would give the learner %s, which has the answers", listed.Value, l.source)
	} else if !found {
		f.complain(listed.Line, "the lesson's folder has no file %q", listed.Value)
	}
}
