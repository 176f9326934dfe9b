// Package play is what the lesson engine and the pages share: the lesson format as Go types,
// the intents that a learner sends, and the screen that comes back.
package play

import (
	"slices"

	"gopkg.in/yaml.v3"

	"oplab/internal/prose"
)

// Course is course.yaml, with its lessons and glossary.
type Course struct {
	Chapters []*Chapter `yaml:"chapters"`
	// Glossary is keyed by [prose.Slug].
	Glossary map[string]Term `yaml:"-"`
	// Playground is a lab with no tasks, in no chapter.
	Playground *Lesson `yaml:"-"`
}

// Offer is an operator in the playground's catalog: the kinds that it adds, and commands to install and try it.
type Offer struct {
	Name    string   `yaml:"name"`
	About   string   `yaml:"about"`
	Adds    []string `yaml:"adds"`
	Install []string `yaml:"install"`
	Try     []string `yaml:"try"`
}

// PlaygroundID is no valid id for a lesson, so no course can take it.
const PlaygroundID = "_playground"

// Chapter groups lessons on the map.
type Chapter struct {
	Title     string    `yaml:"title"`
	Idea      string    `yaml:"idea"`
	Emblem    Word      `yaml:"emblem"`
	LessonIDs []Word    `yaml:"lessons"`
	Lessons   []*Lesson `yaml:"-"`
}

// Term is one entry of glossary.yaml.
type Term struct {
	Name  Word  `yaml:"term"`
	Means Prose `yaml:"means"`
}

// Lesson is one lesson.yaml. Its ID is its folder's name.
type Lesson struct {
	// Catalog is the playground's alone.
	Catalog []Offer `yaml:"-"`

	Title   string  `yaml:"title"`
	Summary string  `yaml:"summary"`
	Minutes int     `yaml:"minutes"`
	Learn   []Prose `yaml:"learn"`
	Setup   Script  `yaml:"setup"`
	Steps   []*Step `yaml:"steps"`

	ID string `yaml:"-"`
	// Number is such as "1.1".
	Number  string `yaml:"-"`
	Chapter string `yaml:"-"`
	// Terms are the glossary entries that the lesson refers to.
	Terms []string `yaml:"-"`
	// Begin starts a run at a step's known start.
	Begin func(step int) (Run, error) `yaml:"-"`
}

// Step is one screen of a lesson.
type Step struct {
	ID    Word   `yaml:"id"`
	Phase Word   `yaml:"phase"`
	Title string `yaml:"title"`
	Text  Prose  `yaml:"text"`
	Show  *Show  `yaml:"show"`
	Board Focus  `yaml:"board"`

	// Fresh gives even a learner who comes from the step before the known start.
	Fresh bool `yaml:"fresh"`
	// From takes the known start of an earlier step, in place of the one before with its solution played.
	From  Word   `yaml:"from"`
	Setup Script `yaml:"setup"`

	Sort    *Sort       `yaml:"sort"`
	Order   *Order      `yaml:"order"`
	Predict *Prediction `yaml:"predict"`
	Lab     *Lab        `yaml:"lab"`
	Buttons []Button    `yaml:"buttons"`
	Goals   []Goal      `yaml:"goals"`

	Notes    []Note   `yaml:"notes"`
	Done     Prose    `yaml:"done"`
	Hints    []Prose  `yaml:"hints"`
	Solution Script   `yaml:"solution"`
	Mistakes []Script `yaml:"mistakes"`
	Deeper   Prose    `yaml:"deeper"`
}

// Phases are the parts of a lesson, with the names that the page gives them.
var Phases = map[string]string{"problem": "Problem", "watch": "Watch", "try": "Try it", "predict": "Predict", "recap": "Recap"}

// Emblems are the pictures that a chapter or a box can have.
var Emblems = []string{"loop", "built-in", "crd", "object", "operator"}

// Show is a YAML file of the lesson's folder, printed with some lines marked.
type Show struct {
	File  Word         `yaml:"file"`
	Mark  []string     `yaml:"mark"`
	Lines []prose.Line `yaml:"-"`
}

// Focus says what the board shows and allows.
type Focus struct {
	// Only lists kinds ("Cluster") and objects ("Deployment/shop"). Empty means everything.
	Only []string `yaml:"only"`
	// Nodes gives each worker a button that drains or reopens it.
	Nodes bool `yaml:"nodes"`
}

// Lab gives the learner a terminal and an editor.
type Lab struct {
	// Files are the lesson's files and folders that go into the learner's home. The files open in the editor.
	Files []Word `yaml:"files"`
	// Help, if false, turns off the editor's knowledge of schemas and the help beside errors.
	Help *bool `yaml:"help"`
	// Home holds what Files names, here and in the lesson's earlier steps, by path.
	Home map[string][]byte `yaml:"-"`
}

// Helps reports whether the lab's help is on.
func (l *Lab) Helps() bool { return l.Help == nil || *l.Help }

// Button runs a shell line.
type Button struct {
	ID    Word   `yaml:"id"`
	Label string `yaml:"label"`
	Run   Script `yaml:"run"`
	// Optional buttons are no part of finishing or solving the step.
	Optional bool `yaml:"optional"`
}

// Goal is something that must be true of the cluster.
type Goal struct {
	Say   Prose     `yaml:"say"`
	Check Condition `yaml:"check"`
	// Sees gives a string that is shown while the goal is not met.
	Sees Phrase `yaml:"sees"`
	// Once keeps the goal met after it has held for a moment.
	Once bool `yaml:"once"`
}

// Note is a remark that shows while its condition holds. The first that holds wins.
type Note struct {
	When Condition `yaml:"when"`
	Say  Prose     `yaml:"say"`
}

// Sort has the learner put cards in boxes.
type Sort struct {
	Boxes []Box      `yaml:"boxes"`
	Cards []SortCard `yaml:"cards"`
}

// Box is a place for cards.
type Box struct {
	ID     Word   `yaml:"id"`
	Title  string `yaml:"title"`
	Emblem Word   `yaml:"emblem"`
	// Holds, if given, must be true in the step's cluster for just the cards that belong here.
	Holds Condition `yaml:"holds"`
}

// SortCard belongs in one box.
type SortCard struct {
	ID   Word   `yaml:"id"`
	Text string `yaml:"text"`
	Box  Word   `yaml:"box"`
	Why  Prose  `yaml:"why"`
}

// Order has the learner arrange cards that then run. They are listed in an order that works.
type Order struct {
	Cards []OrderCard `yaml:"cards"`
	// Start is the order that the learner is given.
	Start []Word `yaml:"start"`
}

// OrderCard runs a shell line.
type OrderCard struct {
	ID   Word   `yaml:"id"`
	Text string `yaml:"text"`
	Run  Script `yaml:"run"`
	// Warning, if given, is shown when the line fails, and the run goes on.
	Warning string `yaml:"warning"`
}

// Prediction has the learner choose what a shell line will lead to, and then runs it.
type Prediction struct {
	Options []Option `yaml:"options"`
	Run     Script   `yaml:"run"`
}

// Option is one belief about what will happen.
type Option struct {
	ID    Word  `yaml:"id"`
	Say   Prose `yaml:"say"`
	Right bool  `yaml:"right"`
	// Check must hold after the run for the right option, and for no other.
	Check    Condition `yaml:"check"`
	Feedback Prose     `yaml:"feedback"`
}

// Word is a string that knows its line in the file.
type Word struct {
	Value string
	Line  int
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (w *Word) UnmarshalYAML(node *yaml.Node) error {
	w.Line = node.Line
	return node.Decode(&w.Value)
}

// Empty reports whether the key was left out.
func (w Word) Empty() bool { return w.Value == "" }

// Prose is Markdown, rendered when the lesson loads.
type Prose struct {
	Word
	prose.Text
}

// Script is a shell line, or several.
type Script struct{ Word }

// Expression is CEL, compiled when the lesson loads.
type Expression struct {
	Word
	// Eval is nil if the key was left out.
	Eval func(variables map[string]any) (any, error)
}

// Condition is an expression that gives a bool.
type Condition struct{ Expression }

// Phrase is an expression that gives a string.
type Phrase struct{ Expression }

// Lesson returns the lesson with an ID, or nil.
func (c *Course) Lesson(id string) *Lesson {
	if id == PlaygroundID {
		return c.Playground
	}
	for _, chapter := range c.Chapters {
		if i := slices.IndexFunc(chapter.Lessons, func(l *Lesson) bool { return l.ID == id }); i >= 0 {
			return chapter.Lessons[i]
		}
	}
	return nil
}

// StepIndex returns -1 if the lesson has no such step.
func (l *Lesson) StepIndex(id string) int {
	return slices.IndexFunc(l.Steps, func(s *Step) bool { return s.ID.Value == id })
}

// HasLab reports whether any step is a lab.
func (l *Lesson) HasLab() bool {
	return slices.ContainsFunc(l.Steps, func(s *Step) bool { return s.Lab != nil })
}

// HasTask reports whether there is anything to finish in the step.
func (s *Step) HasTask() bool {
	return s.Sort != nil || s.Order != nil || s.Predict != nil || len(s.Goals) > 0 ||
		slices.ContainsFunc(s.Buttons, func(b Button) bool { return !b.Optional })
}

// Card returns the card with an ID, which must exist.
func (o *Order) Card(id string) *OrderCard {
	return &o.Cards[slices.IndexFunc(o.Cards, func(c OrderCard) bool { return c.ID.Value == id })]
}

// Option returns the option with an ID, or nil.
func (p *Prediction) Option(id string) *Option {
	if i := slices.IndexFunc(p.Options, func(o Option) bool { return o.ID.Value == id }); i >= 0 {
		return &p.Options[i]
	}
	return nil
}
