package engine

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/save"
)

func TestAShareHasTheMomentOnShow(t *testing.T) {
	t.Parallel()
	p := openPlayground(t)
	p.enter("kubectl create configmap early")
	p.enter("kubectl create configmap late")
	p.do(play.Rewind, strconv.Itoa(len(p.Screen().Timeline.Stops)-3))
	shared, _ := json.Marshal(p.Share("play"))
	if !strings.Contains(string(shared), `"early"`) || strings.Contains(string(shared), `"late"`) {
		t.Error("the copy is not of the moment between the two commands")
	}
}

func TestASaveIsWhatTheEncoderWouldWrite(t *testing.T) {
	t.Parallel()
	p := openLabs(t, "two").work().do(play.Reset).work().do(play.Reset).work().do(play.Open, "one")
	p.enter("kubectl create configmap one")
	type plain save.Document
	captured := p.do(play.Reset).Save().(save.Document)
	var got, want any
	byHand, _ := captured.MarshalJSON()
	encoded, _ := json.Marshal(plain(captured))
	err := errors.Join(json.Unmarshal(byHand, &got), json.Unmarshal(encoded, &want))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the two differ (%v): %d and %d bytes", err, len(byHand), len(encoded))
	}
}

func TestASavedRunSurvivesEditsToItsLesson(t *testing.T) {
	t.Parallel()
	const question = "      - {id: q, say: Q, answer: \"['one', '1']\", lookup: echo one}\n"
	const isNew = "      - {say: New, check: \"isNew(get('configmap/a')) && !isNew(get('node/dev-worker'))\"}\n"
	const lab = "    lab: {}\n    hints: [A, B]\n"
	text := strings.Replace(smallLesson, "    goals:\n", lab+"    goals:\n"+isNew+question, 1)
	p := loadAndOpen(t, text)
	p.enter("kubectl create configmap a")
	p.write("notes", "kept")
	p.do(play.Reply, "q", " “ONE” ").do(play.Hint).do(play.Hint)

	const added = "  - {id: added, phase: try, title: T, text: T}\n"
	edited := strings.NewReplacer(question, "", "[A, B]", "[A]", "steps:\n", "steps:\n"+added).Replace(text)
	reordered := strings.Replace(edited, "    solution", question+"    solution", 1)
	for name, c := range map[string]struct {
		text, step string
		met        []bool
	}{
		"unchanged": {text, "first", []bool{true, true, false}},
		"reordered": {reordered, "first", []bool{true, false, true}},
		"renamed":   {strings.Replace(text, "id: first", "id: other", 1), "other", []bool{false, false, false}},
	} {
		next := p.reopened(loadLesson(t, c.text))
		for i, want := range c.met {
			kept := next.progress().Goals[i].Met == want && next.file("notes") == "kept"
			if next.stepID() != c.step || !kept || next.progress().Hints > len(next.step.variant.Hints) {
				t.Errorf("%s: on %s with %+v", name, next.step.variant.ID.Value, next.progress())
			}
		}
	}
}

func TestARunSavedInTheMiddleOfALineCanGoOn(t *testing.T) {
	t.Parallel()
	for step, start := range map[string]func(player){
		"install-order": func(p player) { p.do(play.Move, "crd", "0").do(play.RunOrder) },
		"operator-gone": func(p player) { p.do(play.Choose, "stops").do(play.Commit) },
	} {
		p := tour(t, step)
		start(p)
		if !p.progress().Busy {
			t.Fatalf("%s is not running", step)
		}
		next := p.reopened(p.lesson)
		got, want := next.progress(), p.progress()
		if got.Busy || got.Choice != want.Choice || !slices.Equal(got.Order, want.Order) {
			t.Errorf("%s came back as %+v", step, next.progress())
		}
		again := play.Commit
		if next.step.variant.Order != nil {
			again = play.RunOrder
		}
		next.do(again).settle()
		if next.progress().Feedback == nil {
			t.Errorf("%s does not run again", step)
		}
	}
}
