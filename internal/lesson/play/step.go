package play

import (
	"cmp"
	"slices"

	"oplab/internal/text/prose"
)

// Step is one screen of a lesson.
type Step struct {
	ID    Word         `yaml:"id"`
	Phase Word         `yaml:"phase"`
	Title string       `yaml:"title"`
	Text  Prose        `yaml:"text"`
	Show  *Show        `yaml:"show"`
	Board BoardOptions `yaml:"board"`

	// Fresh gives the known start to every learner, even to one who comes from the previous step with a cluster.
	Fresh bool `yaml:"fresh"`
	// From names an earlier step. This step is then built on that step's known start, and not on the previous
	// step's solution.
	From Word `yaml:"from"`
	// Paused names the built-in controllers that are switched off before Setup runs.
	Paused []Word `yaml:"paused"`
	Setup  Script `yaml:"setup"`
	Draw   []Case `yaml:"draw"`

	Sort     *Sort       `yaml:"sort"`
	Pairs    []Pair      `yaml:"pairs"`
	Order    *Order      `yaml:"order"`
	Predict  *Prediction `yaml:"predict"`
	Control  *Control    `yaml:"control"`
	Lab      *Lab        `yaml:"lab"`
	Buttons  []Button    `yaml:"buttons"`
	Switches []Switch    `yaml:"switches"`
	Goals    []Goal      `yaml:"goals"`

	Notes        []Note     `yaml:"notes"`
	Done         Prose      `yaml:"done"`
	Hints        []Prose    `yaml:"hints"`
	Solution     Script     `yaml:"solution"`
	Alternatives []Script   `yaml:"alternatives"`
	Mistakes     []Script   `yaml:"mistakes"`
	Remember     []Reminder `yaml:"remember"`
	Deeper       Prose      `yaml:"deeper"`
	// Lesson is set only for an exam's task. It is the ID of the lesson that teaches the task.
	Lesson Word `yaml:"lesson"`

	// Case is the entry of Draw that has been merged into this copy of the step, or nil.
	Case *Case `yaml:"-"`
}

// Phases are the parts of a lesson, with the names that the page gives them.
var Phases = map[string]string{
	"problem": "Problem",
	"watch":   "Watch",
	"try":     "Try it",
	"predict": "Predict",
	"recap":   "Recap",
}

// Case is one variant of a step, such as one of several faults. A learner gets one case at random.
type Case struct {
	ID Word `yaml:"id"`
	// With gives the text for each ((name)) in the step.
	With map[string]string `yaml:"with"`
	// Setup runs after the step's.
	Setup Script `yaml:"setup"`

	// These are added to the step's own.
	Goals        []Goal   `yaml:"goals"`
	Alternatives []Script `yaml:"alternatives"`
	Mistakes     []Script `yaml:"mistakes"`

	// These replace the step's own.
	Hints    []Prose `yaml:"hints"`
	Solution Script  `yaml:"solution"`
	Done     Prose   `yaml:"done"`
}

// Show is a YAML file of the lesson's folder, printed with some lines marked.
type Show struct {
	File  Word         `yaml:"file"`
	Mark  []string     `yaml:"mark"`
	Lines []prose.Line `yaml:"-"`
}

// BoardOptions says what the board shows and allows.
type BoardOptions struct {
	// Only lists kinds ("Cluster") and objects ("Deployment/shop"). Empty means everything.
	Only []string `yaml:"only"`
	// Fields are dotted paths to print on each object that has them.
	Fields []string `yaml:"fields"`
	// Children shows the name of each object that an owner has. Otherwise the board only counts them.
	Children bool `yaml:"children"`
	// Hidden turns the board off.
	Hidden bool `yaml:"hidden"`
	// Nodes gives each worker a button that drains or reopens it.
	Nodes bool `yaml:"nodes"`
	// Inspect, if false, turns the inspector off. Open is what the inspector shows when the step starts.
	Inspect *bool `yaml:"inspect"`
	Open    Word  `yaml:"open"`
}

// Inspects reports whether the inspector is on.
func (f BoardOptions) Inspects() bool { return f.Inspect == nil || *f.Inspect }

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
	// Optional is true if the step can be finished without the button. The solution does not press it.
	Optional bool `yaml:"optional"`
	// Fails says that the line is there to show an error.
	Fails bool `yaml:"fails"`
	// Resumes switches the paused controllers back on, before the line runs.
	Resumes bool `yaml:"resumes"`
}

// Switch runs one line to turn something on and another to turn it off. It shows what the cluster says.
type Switch struct {
	ID      Word      `yaml:"id"`
	Label   string    `yaml:"label"`
	IsOn    Condition `yaml:"isOn"`
	TurnOn  Script    `yaml:"turnOn"`
	TurnOff Script    `yaml:"turnOff"`
}

// Goal is something that must be true of the cluster, or a question that the cluster answers.
type Goal struct {
	ID    Word      `yaml:"id"`
	Say   Prose     `yaml:"say"`
	Check Condition `yaml:"check"`
	// Answer, in place of Check, gives the learner a field to type in. Lookup is a line that prints it.
	Answer Answer `yaml:"answer"`
	Lookup Script `yaml:"lookup"`
	// Sees describes what the check finds. It is shown while the goal is not met.
	Sees Phrase `yaml:"sees"`
	// Once keeps the goal met after it has held for a moment.
	Once bool `yaml:"once"`
	// Then makes the goal wait until those above it are met.
	Then bool `yaml:"then"`
}

// Key identifies a goal within its step in saved progress.
func (g Goal) Key() string { return cmp.Or(g.ID.Value, g.Say.Value) }

// Asks reports whether the learner types an answer.
func (g Goal) Asks() bool { return !g.Answer.Empty() }

// Note is a remark that is shown while its condition holds. If several hold, only the first is shown.
type Note struct {
	When Condition `yaml:"when"`
	Say  Prose     `yaml:"say"`
}

// Reminder is a line of the cheat sheet.
type Reminder struct {
	Run  Script `yaml:"run"`
	Does string `yaml:"does"`
}

// HasTask reports whether there is anything to finish in the step.
func (s *Step) HasTask() bool {
	return s.Sort != nil || s.Order != nil || s.Predict != nil || s.Control != nil || len(s.Goals) > 0 ||
		slices.ContainsFunc(s.Buttons, func(b Button) bool { return !b.Optional })
}
