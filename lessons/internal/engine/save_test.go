package engine

import (
	"encoding/json"
	"errors"
	"reflect"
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
	if shared, _ := json.Marshal(p.Share("play")); !strings.Contains(string(shared), `"early"`) || strings.Contains(string(shared), `"late"`) {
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
	if err := errors.Join(json.Unmarshal(byHand, &got), json.Unmarshal(encoded, &want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the two differ (%v): %d and %d bytes", err, len(byHand), len(encoded))
	}
}

func TestASavedRunSurvivesEditsToItsLesson(t *testing.T) {
	t.Parallel()
	const question = "      - {id: q, say: Q, answer: \"['one', '1']\", lookup: echo one}\n"
	text := strings.Replace(smallLesson, "    goals:\n", "    lab: {}\n    hints: [A, B]\n    goals:\n      - {say: New, check: \"isNew(get('configmap/a')) && !isNew(get('node/dev-worker'))\"}\n"+question, 1)
	p := loadAndOpen(t, text)
	p.enter("kubectl create configmap a")
	p.write("notes", "kept")
	p.do(play.Reply, "q", " “ONE” ").do(play.Hint).do(play.Hint)

	edited := strings.NewReplacer(question, "", "[A, B]", "[A]", "steps:\n", "steps:\n  - {id: added, phase: try, title: T, text: T}\n").Replace(text)
	for name, c := range map[string]struct {
		text, step string
		met        []bool
	}{
		"unchanged": {text, "first", []bool{true, true, false}},
		"reordered": {strings.Replace(edited, "    solution", question+"    solution", 1), "first", []bool{true, false, true}},
		"renamed":   {strings.Replace(text, "id: first", "id: other", 1), "other", []bool{false, false, false}},
	} {
		next := p.reopened(loadLesson(t, c.text))
		for i, want := range c.met {
			if next.step.variant.ID.Value != c.step || next.progress().Goals[i].Met != want || next.file("notes") != "kept" || next.progress().Hints > len(next.step.variant.Hints) {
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
		if start(p); !p.progress().Busy {
			t.Fatalf("%s is not running", step)
		}
		next := p.reopened(p.lesson)
		if next.progress().Busy || next.progress().Choice != p.progress().Choice || strings.Join(next.progress().Order, " ") != strings.Join(p.progress().Order, " ") {
			t.Errorf("%s came back as %+v", step, next.progress())
		}
		if next.do(map[bool]string{true: play.RunOrder, false: play.Commit}[next.step.variant.Order != nil]).settle(); next.progress().Feedback == nil {
			t.Errorf("%s does not run again", step)
		}
	}
}
