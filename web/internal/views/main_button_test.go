package views

import (
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
)

func TestMainButtonFollowsTheStateOfThePage(t *testing.T) {
	done := func(p *Page) { p.Done = true }
	busy := func(p *Page) { p.Busy = true }
	paused := func(p *Page) { p.Controls.Paused = true }
	rewound := func(p *Page) { p.Timeline.Stops = make([]play.Stop, 2) }
	order := func(p *Page) { p.Step.Order = &play.Order{} }
	predict := func(p *Page) { p.Step.Predict = &play.Prediction{} }
	chosen := func(p *Page) { p.Choice = "a" }
	oneStepWidget := func(p *Page) { p.Widget = &Widget{OneStep: true} }
	inClass := func(mode classroom.Mode) func(*Page) {
		return func(p *Page) { p.Membership = &classroom.Membership{Pace: classroom.Pace{Mode: mode, Step: "x"}} }
	}
	type setup = []func(*Page)

	for _, test := range []struct {
		name        string
		setup       setup
		label, do   string
		highlighted bool
	}{
		{"nothing done", nil, "Skip", play.Continue, false},
		{"done", setup{done}, "Continue", play.Continue, true},
		{"running", setup{busy}, "Running…", "", false},
		{"paused while running", setup{busy, paused}, "Paused. Play on", controls.Resume, true},
		{"rewound", setup{rewound}, "Back to now", play.Rewind, false},
		{"an order", setup{order}, "Run", play.RunOrder, true},
		{"a running order", setup{order, busy}, "Stop and rewind", play.StopOrder, false},
		{"a prediction", setup{predict}, "Find out", play.Commit, false},
		{"a prediction with a choice", setup{predict, chosen}, "Find out", play.Commit, true},
		{"before a vote", setup{predict, inClass(classroom.Voting)}, "Pick one to vote", "", false},
		{"after a vote", setup{predict, chosen, inClass(classroom.Voting)}, "Your vote is in", "", false},
		{"done in a class that is held", setup{done, inClass(classroom.Holding)}, "Wait for the class", "", false},
		{"done in a widget", setup{order, done, oneStepWidget}, "Done", "", false},
		{"a widget with no task", setup{oneStepWidget}, "", "", false},
	} {
		p := pageAt(newLesson("a", "x", "y"), 0)
		for _, change := range test.setup {
			change(&p)
		}
		got := mainButtonOf(p)
		if got.label != test.label || got.do != test.do || got.highlighted != test.highlighted {
			t.Errorf("%s: got %+v, want %q, %q and %t", test.name, got, test.label, test.do, test.highlighted)
		}
		if got.label != "" && got.disabled != (got.do == "") {
			t.Errorf("%s: a button must be disabled if and only if it does nothing: %+v", test.name, got)
		}
	}
}

func TestMainButtonPressesTheNextRequiredButton(t *testing.T) {
	p := pageAt(newLesson("a", "x"), 0)
	p.Step.Buttons = []play.Button{
		{ID: word("extra"), Optional: true},
		{ID: word("break"), Fails: true},
		{ID: word("fix")},
	}
	type results = map[string]*play.Result
	failed := &play.Result{Outcome: play.Failed}
	passed := &play.Result{Outcome: play.Passed}
	for _, test := range []struct {
		name    string
		results results
		want    string
	}{
		{"nothing has run", nil, "break"},
		{"a button failed as it should", results{"break": failed}, "fix"},
		{"a button failed by mistake", results{"break": failed, "fix": failed}, "fix"},
		{"all have run", results{"break": failed, "fix": passed}, ""},
	} {
		p.Results = test.results
		if got := mainButtonOf(p).item; got != test.want {
			t.Errorf("%s: it presses %q, want %q", test.name, got, test.want)
		}
	}
}
