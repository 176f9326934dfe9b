package play

import "slices"

// Sort has the learner put cards in boxes.
type Sort struct {
	Boxes []Box      `yaml:"boxes"`
	Cards []SortCard `yaml:"cards"`
	// Paired is true of a sort that was made from pairs. Each box takes one card.
	Paired bool `yaml:"-"`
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

// Pair is a prompt, and the one card that matches it.
type Pair struct {
	ID     Word   `yaml:"id"`
	Prompt string `yaml:"prompt"`
	Match  string `yaml:"match"`
	Why    Prose  `yaml:"why"`
	// Holds, if given, must be true in the step's cluster for this pair's card alone.
	Holds Condition `yaml:"holds"`
}

// Order has the learner arrange cards that then run. They are listed in an order that works.
type Order struct {
	Cards []OrderCard `yaml:"cards"`
	// Start is the order that the learner is given.
	Start []Word `yaml:"start"`
	// Works and Fails are other orders, for the check to try. A card that one does not list is left out.
	Works [][]Word `yaml:"works"`
	Fails [][]Word `yaml:"fails"`
}

// OrderCard runs a shell line.
type OrderCard struct {
	ID   Word   `yaml:"id"`
	Text string `yaml:"text"`
	Run  Script `yaml:"run"`
	// Warning, if given, is shown when the line fails, and the run goes on.
	Warning string `yaml:"warning"`
	// Decoy is a card that the solution leaves out. It runs like any other.
	Decoy bool `yaml:"decoy"`
}

// Card returns the card with an ID, which must exist.
func (o *Order) Card(id string) *OrderCard {
	return &o.Cards[slices.IndexFunc(o.Cards, func(c OrderCard) bool { return c.ID.Value == id })]
}

// HasDecoys reports whether the learner may leave cards out.
func (o *Order) HasDecoys() bool {
	return slices.ContainsFunc(o.Cards, func(c OrderCard) bool { return c.Decoy })
}

// Prediction has the learner choose what a shell line will lead to, and then runs it.
type Prediction struct {
	Options []Option `yaml:"options"`
	Run     Script   `yaml:"run"`
	// Fails and Resumes are as for a [Button].
	Fails   bool `yaml:"fails"`
	Resumes bool `yaml:"resumes"`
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

// Option returns the option with an ID, or nil.
func (p *Prediction) Option(id string) *Option {
	if i := slices.IndexFunc(p.Options, func(o Option) bool { return o.ID.Value == id }); i >= 0 {
		return &p.Options[i]
	}
	return nil
}

// Right returns the option that is. A lesson that has loaded has one.
func (p *Prediction) Right() *Option {
	return &p.Options[slices.IndexFunc(p.Options, func(o Option) bool { return o.Right })]
}

// Control has the learner do a controller's job. Each round disturbs the cluster, and lasts
// until the learner rightly says that there is nothing to do.
type Control struct {
	Moves  []ControlMove `yaml:"moves"`
	Rounds []Round       `yaml:"rounds"`
}

// ControlMove is something that the controller can do. The one with no line is to do nothing.
type ControlMove struct {
	ID    Word   `yaml:"id"`
	Label string `yaml:"label"`
	Run   Script `yaml:"run"`
	// When says if it is the right move. If it is not, it runs all the same, and Otherwise is shown.
	When      Condition `yaml:"when"`
	Otherwise Prose     `yaml:"otherwise"`
}

// Round is something that befalls the cluster.
type Round struct {
	Say Prose  `yaml:"say"`
	Run Script `yaml:"run"`
}
