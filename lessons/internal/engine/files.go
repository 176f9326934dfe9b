package engine

import (
	"maps"
	"slices"

	"oplab/internal/terminal/memfs"
	"oplab/lessons/internal/home"
)

// stepFiles keeps the lesson's files apart from the learner's. The step's own shell lines never see the learner's
// home, so nothing that a learner edits can break them. In a lab, the learner gets copies of the lesson's files.
type stepFiles struct {
	*stepState
	// inLab is true if the learner can see their home in this step, and labFiles are the files that the lab lists.
	inLab    bool
	labFiles memfs.Contents
	// generated holds the files that the lesson's own lines have written. It is replaced, and never changed in place.
	generated memfs.Contents
}

// resetHome gives the learner the files of the known start, and the default kubeconfig.
func (f *stepFiles) resetHome() {
	f.home.ResetKubeconfig()
	if f.lesson.isPlayground() && len(f.home.Given()) > 0 {
		return // The playground gives its files only once. After that, they belong to the learner.
	}
	if f.inLab {
		f.home.Replace(home.Overlay(f.labFiles, f.start.generated))
	}
}

// addToHome gives the step's files to a learner who has come from the previous step, and keeps their edits.
func (f *stepFiles) addToHome() {
	if f.inLab {
		f.home.Add(home.Overlay(f.labFiles, f.start.generated))
	}
}

// restore takes the generated files of a saved step, and updates the home for a lesson that may have been edited.
func (f *stepFiles) restore(generated memfs.Contents) {
	f.generated = home.Overlay(f.generated, generated)
	if f.inLab {
		f.home.Refresh(home.Overlay(f.labFiles, f.generated))
	}
}

// generatedInStep returns the files that the step's own lines have written since the known start.
func (f *stepFiles) generatedInStep() memfs.Contents {
	return home.Changed(f.start.generated, f.generated)
}

// forLine returns a new file system in which to run one of the lesson's own lines.
func (f *stepFiles) forLine() *memfs.FS { return memfs.Holding(f.lesson.Files, f.generated) }

// keepWritten takes a file system from forLine after its line has ended, and keeps what the line wrote.
func (f *stepFiles) keepWritten(files *memfs.FS) {
	written := home.Changed(home.Overlay(f.lesson.Files, f.generated), files.Contents())
	f.generated = home.Overlay(f.generated, written)
	if f.inLab {
		f.home.Replace(written)
	}
}

// capture returns each of the learner's files that starting a step may replace.
func (f *stepFiles) capture() home.Snapshot {
	names := []string{home.Kubeconfig}
	if !f.lesson.isPlayground() {
		names = slices.AppendSeq(names, maps.Keys(f.home.Given()))
	}
	return f.home.Capture(names)
}
