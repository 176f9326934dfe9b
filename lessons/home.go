package lessons

import (
	"io/fs"
	"maps"

	"oplab/internal/memfs"
)

// packHomes reads the files that each lab gives the learner. A step that is opened by a link has those of the steps before it too.
func (f *file) packHomes(l *lesson) {
	home, size := map[string][]byte{}, 0
	for _, step := range l.Steps {
		if step.Lab == nil {
			continue
		}
		for _, listed := range step.Lab.Files {
			err := fs.WalkDir(l.files, listed.Value, func(name string, entry fs.DirEntry, err error) error {
				if _, packed := home[name]; err == nil && !entry.IsDir() && !packed {
					home[name], err = fs.ReadFile(l.files, name)
					size += len(home[name])
				}
				return err
			})
			_, givesAnswers := home["lesson.yaml"]
			switch {
			case err != nil:
				f.complain(listed.Line, "the lesson's folder has no file %q", listed.Value)
			case givesAnswers:
				f.complain(listed.Line, "%q would give the learner lesson.yaml, which has the answers", listed.Value)
				return
			case len(home) > memfs.MaxFiles || size > memfs.MaxBytes:
				f.complain(listed.Line, "%q does not fit in a learner's home: %v", listed.Value, memfs.ErrFull)
				return
			}
		}
		step.Lab.Home = maps.Clone(home)
	}
}
