package load

import (
	"path/filepath"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
)

// Lesson is a lesson's YAML, together with the other files in its folder.
type Lesson struct {
	play.Lesson
	// Path names the lesson's YAML file in messages.
	Path string
	// Files holds the lesson's folder, as if it were a learner's home.
	Files memfs.Contents
	// Cases holds, for each step, a copy of the step for each case that it can draw. A step that has no cases is
	// its own only case. The steps of the embedded lesson are the first cases.
	Cases [][]*play.Step
}

// IsExam reports whether the lesson is the exam, whose steps are independent tasks.
func (l *Lesson) IsExam() bool { return l.ID == play.ExamID }

// File returns a file in the lesson's folder.
func (l *Lesson) File(name string) (data []byte, found bool) {
	data, found = l.Files[inHome(name)]
	return data, found
}

// SourcePath returns the key of the lesson's own YAML file in Files.
func (l *Lesson) SourcePath() string { return inHome(filepath.Base(l.Path)) }

func inHome(name string) string { return memfs.Abs(memfs.Home, name) }

// finishLesson is the second pass over a lesson. It needs the whole course's glossary and list of lessons.
func finishLesson(f *file, l *Lesson, course *play.Course) {
	l.Terms = compile(f, &l.Lesson, course.Glossary)
	for _, cases := range l.Cases {
		for _, step := range cases[1:] { // The first case has been compiled as part of the lesson.
			l.Terms = append(l.Terms, compile(f, step, course.Glossary)...)
		}
	}
	slices.Sort(l.Terms)
	l.Terms = slices.Compact(l.Terms)
	validator{file: f, lesson: l, course: course}.validate()
	collectLabFiles(f, l)
}

// Values returns the strings of some words, without their line numbers.
func Values(words []play.Word) (values []string) {
	for _, word := range words {
		values = append(values, word.Value)
	}
	return values
}
