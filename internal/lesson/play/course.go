package play

import (
	"slices"
	"time"
)

// These are the IDs of the lessons that are in no chapter. An author's ID cannot have an underscore, so none can clash.
const (
	PlaygroundID = "_playground"
	ExamID       = "_exam"
	SandboxID    = "_sandbox"
	ShowcaseID   = "_showcase"
)

// Course is course.yaml, with its lessons and glossary.
type Course struct {
	Chapters []*Chapter `yaml:"chapters"`
	// Glossary is keyed by the slug of each term.
	Glossary map[string]Term `yaml:"-"`
	// Playground is a lab with no tasks.
	Playground *Lesson `yaml:"-"`
	// Sandbox is the playground of an embedded widget, and Showcase is what an idle kiosk plays.
	Sandbox, Showcase *Lesson `yaml:"-"`
	// Drills are the faults that a teacher can choose from.
	Drills []Drill `yaml:"-"`
	// Exam is nil in a course that has none.
	Exam *Exam `yaml:"-"`
}

// Chapter groups lessons on the map.
type Chapter struct {
	Title     string    `yaml:"title"`
	Idea      string    `yaml:"idea"`
	Emblem    Word      `yaml:"emblem"`
	LessonIDs []Word    `yaml:"lessons"`
	Lessons   []*Lesson `yaml:"-"`
}

// Emblems are the pictures that a chapter or a box can have.
var Emblems = []string{"loop", "built-in", "crd", "object", "operator", "terminal"}

// Term is an entry of the glossary.
type Term struct {
	Name  Word  `yaml:"term"`
	Means Prose `yaml:"means"`
}

// Lesson is one lesson.yaml. Its ID is its folder's name.
type Lesson struct {
	Title   string     `yaml:"title"`
	Summary string     `yaml:"summary"`
	Minutes int        `yaml:"minutes"`
	Learn   []Prose    `yaml:"learn"`
	Defines []Term     `yaml:"terms"`
	Setup   Script     `yaml:"setup"`
	Steps   []*Step    `yaml:"steps"`
	Review  []Question `yaml:"review"`

	ID string `yaml:"-"`
	// Number is the chapter's number and the lesson's, such as "1.1".
	Number  string `yaml:"-"`
	Chapter string `yaml:"-"`
	// Terms are the glossary entries that the lesson refers to.
	Terms []string `yaml:"-"`
	// Catalog is set only for the playground.
	Catalog []CatalogEntry `yaml:"-"`
	// Begin starts a run at the known start of the step with an index. It is nil for the exam.
	Begin func(step int) (Run, error) `yaml:"-"`
	// Resume continues a run from the JSON of [Run.Save], even if the lesson has been edited since.
	Resume func(saved []byte) (Run, error) `yaml:"-"`
}

// CatalogEntry is an operator in the playground's catalog: the kinds that it adds, and commands to install and try it.
type CatalogEntry struct {
	Name    string   `yaml:"name"`
	About   string   `yaml:"about"`
	Adds    []string `yaml:"adds"`
	Install []string `yaml:"install"`
	Try     []string `yaml:"try"`
}

// Question is asked in the review. If it has no wrong answers, the learner answers it from memory.
type Question struct {
	ID    Word    `yaml:"id"`
	Ask   Prose   `yaml:"ask"`
	Right Prose   `yaml:"right"`
	Wrong []Prose `yaml:"wrong"`
	Why   Prose   `yaml:"why"`
	// Step is the ID of the step that teaches the answer.
	Step Word `yaml:"step"`
}

// Exam is a lesson whose steps are tasks, each on a cluster of its own. A learner gets a few of the tasks at random.
type Exam struct {
	*Lesson
	// Start starts an exam. The seed chooses the tasks. A limit of zero means that there is no time limit.
	Start func(seed uint64, limit time.Duration) (Run, error)
}

// A learner gets ExamTasks tasks, and has ExamTime for all of them unless the time limit is off.
const (
	ExamTasks = 6
	ExamTime  = 30 * time.Minute
)

// Lessons returns the lessons of all the chapters, in order.
func (c *Course) Lessons() (all []*Lesson) {
	for _, chapter := range c.Chapters {
		all = append(all, chapter.Lessons...)
	}
	return all
}

// LessonIDs returns the ids of [Course.Lessons].
func (c *Course) LessonIDs() (ids []string) {
	for _, lesson := range c.Lessons() {
		ids = append(ids, lesson.ID)
	}
	return ids
}

// Lesson returns the lesson with an ID, or nil.
func (c *Course) Lesson(id string) *Lesson {
	all := append(c.Lessons(), c.Playground, c.Sandbox, c.Showcase)
	if c.Exam != nil {
		all = append(all, c.Exam.Lesson)
	}
	if i := slices.IndexFunc(all, func(l *Lesson) bool { return l.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

// StepIndex returns the index of the step with an ID, or -1.
func (l *Lesson) StepIndex(id string) int {
	return slices.IndexFunc(l.Steps, func(s *Step) bool { return s.ID.Value == id })
}

// HasLab reports whether any step is a lab.
func (l *Lesson) HasLab() bool {
	return slices.ContainsFunc(l.Steps, func(s *Step) bool { return s.Lab != nil })
}

// NeedsTyping reports whether any step has a terminal, or a field for an answer.
func (l *Lesson) NeedsTyping() bool {
	needsTyping := func(s *Step) bool { return s.Lab != nil || slices.ContainsFunc(s.Goals, Goal.Asks) }
	return slices.ContainsFunc(l.Steps, needsTyping)
}

// Reminders returns the commands that the lesson puts on the cheat sheet.
func (l *Lesson) Reminders() (all []Reminder) {
	for _, step := range l.Steps {
		all = append(all, step.Remember...)
	}
	return all
}
