package play

import "slices"

// Sort has the learner put cards in boxes.
type Sort struct {
	Boxes []Box      `yaml:"boxes"`
	Cards []SortCard `yaml:"cards"`
	// Paired is true if the sort was made from pairs. Each box then takes only one card.
	Paired bool `yaml:"-"`
}

// Box is a place for cards.
type Box struct {
	ID     Word   `yaml:"id"`
	Title  string `yaml:"title"`
	Emblem Word   `yaml:"emblem"`
	// Holds, if given, must be true in the step's cluster for exactly the cards that belong in this box.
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
	// Holds, if given, must be true in the step's cluster for this pair's card, and for no other card.
	Holds Condition `yaml:"holds"`
}

// Order has the learner arrange cards, which then run. Cards lists them in an order that works.
type Order struct {
	Cards []OrderCard `yaml:"cards"`
	// Start is the order that the learner is given.
	Start []Word `yaml:"start"`
	// Works and Fails are other orders for the check to try. An order leaves out the cards that it does not list.
	Works [][]Word `yaml:"works"`
	Fails [][]Word `yaml:"fails"`
}

// OrderCard runs a shell line.
type OrderCard struct {
	ID   Word   `yaml:"id"`
	Text string `yaml:"text"`
	Run  Script `yaml:"run"`
	// Warning, if given, is shown when the line fails. The later cards then still run.
	Warning string `yaml:"warning"`
	// Decoy is true for a card that the solution leaves out. If the learner keeps it, it runs like any other card.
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

// Option is one of the answers to a prediction.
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

// Right returns the right option. A lesson that has loaded has exactly one.
func (p *Prediction) Right() *Option {
	return &p.Options[slices.IndexFunc(p.Options, func(o Option) bool { return o.Right })]
}

// Control has the learner do a controller's job. Each round changes the cluster, and lasts
// until the learner correctly says that there is nothing left to do.
type Control struct {
	Moves  []ControlMove `yaml:"moves"`
	Rounds []Round       `yaml:"rounds"`
}

// ControlMove is something that the controller can do. The move that has no line means "do nothing".
type ControlMove struct {
	ID    Word   `yaml:"id"`
	Label string `yaml:"label"`
	Run   Script `yaml:"run"`
	// When is true while this is the right move. A wrong move still runs, and Otherwise is then shown.
	When      Condition `yaml:"when"`
	Otherwise Prose     `yaml:"otherwise"`
}

// Round is a change to the cluster that the learner must react to.
type Round struct {
	Say Prose  `yaml:"say"`
	Run Script `yaml:"run"`
}
