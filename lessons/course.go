// Package lessons reads lessons from YAML and runs them, each learner on a cluster of their own.
// docs/lessons.md describes the format. Nothing here knows any particular lesson.
package lessons

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"

	"oplab/internal/play"
	"oplab/internal/prose"
	"oplab/sim"
)

//go:embed course playground
var builtin embed.FS

// Course is a set of lessons that have loaded without error. It is safe for concurrent use.
type Course struct {
	outline play.Course
	lessons []*lesson
}

// Builtin loads the course that comes with Operator Lab.
func Builtin() (*Course, error) {
	dir, err := fs.Sub(builtin, "course")
	if err != nil {
		return nil, err
	}
	return Load(dir)
}

// Load reads course.yaml, glossary.yaml and the lessons that they name.
// Its error lists every mistake found, each as FILE:LINE: MESSAGE.
func Load(dir fs.FS) (*Course, error) {
	c := &Course{}
	var terms []play.Term
	glossary := read(dir, "glossary.yaml", &terms)
	c.outline.Glossary = map[string]play.Term{}
	for _, term := range terms {
		c.outline.Glossary[prose.Slug(term.Name.Value)] = play.Term{}
	}
	glossary.compile(&terms, c.outline.Glossary)
	for _, term := range terms {
		glossary.require(term.Name.Line, "a glossary entry", "term", term.Name.Value, "means", term.Means.Value)
		c.outline.Glossary[prose.Slug(term.Name.Value)] = term
	}

	index := read(dir, "course.yaml", &c.outline)
	errs := []error{glossary.err()}
	newCluster := sync.OnceValue(func() *sim.Snapshot { return sim.New(sim.Options{}).Snapshot() })
	for i, chapter := range c.outline.Chapters {
		if chapter == nil {
			index.complain(1, "chapter %d is empty", i+1)
			continue
		}
		index.oneOf(chapter.Emblem, "emblem", play.Emblems)
		for j, id := range chapter.LessonIDs {
			if !index.validID(id) {
				continue
			}
			if slices.ContainsFunc(c.lessons, func(l *lesson) bool { return l.ID == id.Value }) {
				index.complain(id.Line, "the lesson %q is listed twice", id.Value)
			}
			l, err := loadLesson(dir, path.Join(id.Value, "lesson.yaml"), c.outline.Glossary)
			l.Number, l.Chapter = fmt.Sprintf("%d.%d", i+1, j+1), chapter.Title
			l.prepareStarts(newCluster)
			c.lessons, chapter.Lessons, errs = append(c.lessons, l), append(chapter.Lessons, &l.Lesson), append(errs, err)
		}
	}
	if len(c.lessons) == 0 && index.err() == nil {
		index.complain(1, "the course has no lessons")
	}
	playground, err := loadLesson(builtin, "playground/playground.yaml", nil)
	catalog := read(builtin, "playground/catalog.yaml", &playground.Catalog)
	if err := errors.Join(append(errs, index.err(), catalog.err(), err)...); err != nil {
		return nil, err
	}
	playground.ID, c.outline.Playground = play.PlaygroundID, &playground.Lesson
	playground.prepareStarts(newCluster)
	return c, nil
}

// Describe is for this module's own packages: its argument's type is internal.
func (c *Course) Describe(into *play.Course) { *into = c.outline }

// lesson is a lesson's text, its files, and the clusters that its steps start from.
type lesson struct {
	play.Lesson
	files  fs.FS
	starts []func() (*sim.Snapshot, error)
	// stock gives [play.Screen.Stock].
	stock func() int64
}

func loadLesson(dir fs.FS, name string, glossary map[string]play.Term) (*lesson, error) {
	l := &lesson{}
	f := read(dir, name, &l.Lesson)
	l.ID, l.Begin = path.Dir(name), l.begin
	files, err := fs.Sub(dir, l.ID)
	if err = errors.Join(err, f.err()); err != nil {
		l.Steps = nil
		return l, err
	}
	l.files = files
	l.Terms = f.compile(&l.Lesson, glossary)
	f.validate(l)
	return l, f.err()
}
