package lessons

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/internal/text/prose"
)

// lesson is a lesson's text, its files, and the forms of its steps.
type lesson struct {
	play.Lesson
	// path is its file as messages name it, and source that file's name in its folder.
	path, source string
	files        memfs.Contents
	forms        [][]*form
	// stock gives [play.Screen.Stock].
	stock func() int64
}

// loader reads one folder into a course. It reads all the files before it compiles any, since a lesson may use another's terms.
type loader struct {
	*Course
	files []*file
	// defined holds the slugs of the terms that this folder has given so far.
	defined []string
	// later is what to do once all the terms are known.
	later []func()
}

// add returns a copy of the course with a folder's lessons. name is the folder's own.
func (c *Course) add(dir folder, name string) (*Course, error) {
	ld := &loader{Course: &Course{outline: c.outline}}
	ld.outline.Glossary = map[string]play.Term{}
	maps.Copy(ld.outline.Glossary, c.outline.Glossary)
	if dir.has("glossary") {
		var terms []play.Term
		ld.define(ld.read(dir, "glossary", &terms), terms)
	}
	chapters := ld.readChapters(dir, name)
	if dir.sub("exam").has("exam") || dir.has("exam") {
		ld.readExam(dir)
	}
	if ld.outline.Playground == nil {
		ld.readPlayground()
	}
	ld.outline.Chapters = joined(c.outline.Chapters, chapters)
	for _, finish := range ld.later {
		finish()
	}

	var errs []error
	for _, f := range ld.files {
		errs = append(errs, f.err())
	}
	if len(ld.own) == 0 && errors.Join(errs...) == nil {
		errs = append(errs, fmt.Errorf("%s has no lessons: each is a folder with a lesson.yaml", filepath.Clean(dir.shown)))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return ld.Course, nil
}

func (ld *loader) read(dir folder, stem string, into any) *file {
	f := dir.read(stem, into)
	ld.files = append(ld.files, f)
	return f
}

// readChapters follows course.yaml. With none, the lessons make one chapter, in the order of their folders' names.
func (ld *loader) readChapters(dir folder, name string) []*play.Chapter {
	var listed play.Course
	index, folderOf := &file{name: filepath.Clean(dir.shown)}, dir.sub
	extra := &play.Chapter{Title: "More lessons", Emblem: play.Word{Value: "object"}}
	switch {
	case dir.has("course"):
		index = dir.read("course", &listed)
	case dir.has("lesson"):
		listed.Chapters, extra.LessonIDs = []*play.Chapter{extra}, []play.Word{{Value: name}}
		folderOf = func(string) folder { return dir }
	default:
		entries, _ := fs.ReadDir(dir, ".") // One that cannot be read has no lessons.
		for _, entry := range entries {
			switch inner := dir.sub(entry.Name()); {
			case strings.HasPrefix(entry.Name(), "."):
			case inner.has("lesson"):
				extra.LessonIDs = append(extra.LessonIDs, play.Word{Value: entry.Name()})
			default:
				ld.complainOfNearMiss(inner)
			}
		}
		listed.Chapters = []*play.Chapter{extra}
	}
	ld.files = append(ld.files, index)

	seen := &ids{file: index}
	listed.Chapters = slices.DeleteFunc(listed.Chapters, func(chapter *play.Chapter) bool { return chapter == nil })
	for _, chapter := range listed.Chapters {
		index.oneOf(chapter.Emblem, "emblem", play.Emblems)
		for _, id := range chapter.LessonIDs {
			index.require(id.Line, "a chapter", "title", chapter.Title)
			if seen.add(id, "a lesson"); idPattern.MatchString(id.Value) {
				l := ld.readLesson(folderOf(id.Value), "lesson", id.Value)
				ld.own, chapter.Lessons = append(ld.own, l), append(chapter.Lessons, &l.Lesson)
			}
		}
	}
	return listed.Chapters
}

// complainOfNearMiss keeps a lesson that was saved under another name from being left out in silence.
func (ld *loader) complainOfNearMiss(dir folder) {
	if names, _ := fs.Glob(dir, "[Ll]esson*.*"); len(names) > 0 {
		f := &file{name: filepath.Join(dir.shown, names[0])}
		f.complain(1, "a lesson's file must be called lesson.yaml")
		ld.files = append(ld.files, f)
	}
}

// joined puts each added lesson in the place of the one with its id, or else in its own chapter at the end.
func joined(base, added []*play.Chapter) (all []*play.Chapter) {
	newer := (&play.Course{Chapters: added}).Lessons()
	var placed []string
	for _, chapter := range slices.Concat(base, added) {
		next := *chapter
		next.Lessons = nil
		for _, l := range chapter.Lessons {
			if slices.Contains(placed, l.ID) {
				continue
			}
			if i := slices.IndexFunc(newer, func(n *play.Lesson) bool { return n.ID == l.ID }); i >= 0 {
				l = newer[i]
				l.Number, l.Chapter = fmt.Sprintf("%d.%d", len(all)+1, len(next.Lessons)+1), chapter.Title
			}
			next.Lessons, placed = append(next.Lessons, l), append(placed, l.ID)
		}
		if len(next.Lessons) > 0 {
			all = append(all, &next)
		}
	}
	return all
}

func (ld *loader) define(f *file, terms []play.Term) {
	for _, term := range terms {
		slug := prose.Slug(term.Name.Value)
		if slices.Contains(ld.defined, slug) {
			f.complain(term.Name.Line, "the term %q is defined twice", term.Name.Value)
		}
		f.require(term.Name.Line, "a glossary entry", "term", term.Name.Value, "means", term.Means.Value)
		ld.defined, ld.outline.Glossary[slug] = append(ld.defined, slug), term
		ld.later = append(ld.later, func() {
			if len(f.compile(&term, ld.outline.Glossary)) > 0 {
				f.complain(term.Means.Line, "a glossary entry cannot open another; leave out the [[brackets]]")
			}
			ld.outline.Glossary[slug] = term
		})
	}
}

var defaultCluster = newClusters(0)

func (ld *loader) readLesson(dir folder, stem, id string) *lesson {
	l := &lesson{}
	f := ld.read(dir, stem, &l.Lesson)
	l.ID, l.path, l.source = id, f.name, filepath.Base(f.name)
	if f.err() != nil {
		return l
	}
	files, err := memfs.Copy(dir)
	if err != nil {
		f.complain(1, "the lesson's folder could not be read: %v", err)
		return l
	}
	l.files = files.Contents()
	ld.define(f, l.Defines)
	if f.require(1, "a lesson", "title", l.Title); len(l.Steps) == 0 || slices.Contains(l.Steps, nil) {
		f.complain(1, "a lesson needs steps, and none may be empty")
		return l
	}
	f.expand(l)
	l = l.startingFrom(defaultCluster)
	ld.later = append(ld.later, func() {
		l.Terms = f.compile(&l.Lesson, ld.outline.Glossary)
		for _, forms := range l.forms {
			for _, other := range forms[1:] {
				l.Terms = append(l.Terms, f.compile(other.Step, ld.outline.Glossary)...)
			}
		}
		slices.Sort(l.Terms)
		l.Terms = slices.Compact(l.Terms)
		f.validate(l, &ld.outline)
	})
	return l
}

func (ld *loader) readExam(dir folder) {
	if !dir.has("exam") {
		dir = dir.sub("exam")
	}
	l := ld.readLesson(dir, "exam", play.ExamID)
	l.Begin, l.Resume = nil, l.resumeSitting // Its steps would show their goals.
	ld.own, ld.outline.Exam = append(ld.own, l), &play.Exam{Lesson: &l.Lesson, Start: l.sit}
}

// readPlayground reads the playground, and the other clusters and faults that every course has.
func (ld *loader) readPlayground() {
	dir := folder{builtin, "lessons"}.sub("playground")
	ld.outline.Sandbox = &ld.readLesson(dir, "sandbox", play.SandboxID).Lesson
	ld.outline.Showcase = &ld.readLesson(dir, "showcase", play.ShowcaseID).Lesson
	ld.read(dir, "drills", &ld.outline.Drills)
	l := ld.readLesson(dir, "playground", play.PlaygroundID)
	ld.read(dir, "catalog", &l.Catalog)
	ld.outline.Playground = &l.Lesson
}
