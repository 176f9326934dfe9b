package load

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/internal/text/prose"
)

// Source says what [Read] should read.
type Source struct {
	// Base is the course to add to. It may be empty, and Read does not change it.
	Base play.Course
	// Dir is a folder of lessons, or the folder of one lesson.
	Dir Folder
	// Name is the last part of Dir's full path. If Dir is one lesson, that is the lesson's ID.
	Name string
	// Playground holds the playground and the drills. It is read only if Base has no playground.
	Playground Folder
}

// Course is the result of [Read]. The functions that start its new lessons and its new exam are still nil.
type Course struct {
	// Outline is the base course with the new lessons added.
	Outline play.Course
	// Lessons holds the lessons that were in the folder, followed by its exam if it had one.
	Lessons []*Lesson
	// Playgrounds holds the sandbox, the showcase and the playground, if they were read.
	Playgrounds []*Lesson
}

// Read loads a folder of lessons. Its error lists every mistake found, each as FILE:LINE: MESSAGE.
func Read(source Source) (*Course, error) {
	ld := &loader{Course: Course{Outline: source.Base}}
	ld.Outline.Glossary = map[string]play.Term{}
	maps.Copy(ld.Outline.Glossary, source.Base.Glossary)

	dir := source.Dir
	if dir.has("glossary") {
		var terms []play.Term
		f := ld.read(dir, "glossary", &terms)
		ld.define(f, terms)
	}
	chapters := ld.readChapters(dir, source.Name)
	if dir.has("exam") {
		ld.readExam(dir)
	} else if dir.Sub("exam").has("exam") {
		ld.readExam(dir.Sub("exam"))
	}
	if ld.Outline.Playground == nil {
		ld.readPlayground(source.Playground)
	}
	ld.Outline.Chapters = mergeChapters(source.Base.Chapters, chapters)
	for _, finish := range ld.secondPass {
		finish()
	}

	var errs []error
	for _, f := range ld.files {
		errs = append(errs, f.Err())
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if len(ld.Lessons) == 0 {
		return nil, fmt.Errorf("%s has no lessons: each is a folder with a lesson.yaml", filepath.Clean(dir.Path))
	}
	return new(ld.Course), nil
}

// loader holds the state of one call of Read.
type loader struct {
	Course
	files []*file
	// defined holds the slugs of the glossary terms that this folder has defined so far.
	defined []string
	// secondPass holds the work that must wait until all the files have been read.
	secondPass []func()
}

func (ld *loader) read(dir Folder, stem string, into any) *file {
	f := dir.read(stem, into)
	ld.files = append(ld.files, f)
	return f
}

// define adds terms to the glossary.
func (ld *loader) define(f *file, terms []play.Term) {
	glossary := ld.Outline.Glossary
	for _, term := range terms {
		slug := prose.Slug(term.Name.Value)
		if slices.Contains(ld.defined, slug) {
			f.Errorf(term.Name.Line, "the term %q is defined twice", term.Name.Value)
		}
		f.require(term.Name.Line, "a glossary entry", "term", term.Name.Value, "means", term.Means.Value)
		ld.defined = append(ld.defined, slug)
		glossary[slug] = term
		ld.secondPass = append(ld.secondPass, func() {
			if used := compile(f, &term, glossary); len(used) > 0 {
				f.Errorf(term.Means.Line, "a glossary entry cannot open another; leave out the [[brackets]]")
			}
			glossary[slug] = term
		})
	}
}

// readLesson does the first pass over a lesson. It returns a lesson even if there are mistakes.
func (ld *loader) readLesson(dir Folder, stem, id string) *Lesson {
	l := &Lesson{}
	f := ld.read(dir, stem, &l.Lesson)
	l.ID = id
	l.Path = f.Path
	if f.Err() != nil {
		return l
	}
	files, err := memfs.Copy(dir)
	if err != nil {
		f.Errorf(1, "the lesson's folder could not be read: %v", err)
		return l
	}
	l.Files = files.Contents()
	ld.define(f, l.Defines)
	f.require(1, "a lesson", "title", l.Title)
	if len(l.Steps) == 0 || slices.Contains(l.Steps, nil) {
		f.Errorf(1, "a lesson needs steps, and none may be empty")
		return l
	}
	expandCases(f, l)
	ld.secondPass = append(ld.secondPass, func() { finishLesson(f, l, &ld.Outline) })
	return l
}

func (ld *loader) readExam(dir Folder) {
	l := ld.readLesson(dir, "exam", play.ExamID)
	ld.Lessons = append(ld.Lessons, l)
	ld.Outline.Exam = &play.Exam{Lesson: &l.Lesson}
}

// readPlayground reads what every course has: the playground in its three forms, its catalog, and the drills.
func (ld *loader) readPlayground(dir Folder) {
	sandbox := ld.readLesson(dir, "sandbox", play.SandboxID)
	showcase := ld.readLesson(dir, "showcase", play.ShowcaseID)
	ld.read(dir, "drills", &ld.Outline.Drills)
	playground := ld.readLesson(dir, "playground", play.PlaygroundID)
	ld.read(dir, "catalog", &playground.Catalog)

	ld.Playgrounds = []*Lesson{sandbox, showcase, playground}
	ld.Outline.Sandbox = &sandbox.Lesson
	ld.Outline.Showcase = &showcase.Lesson
	ld.Outline.Playground = &playground.Lesson
}
