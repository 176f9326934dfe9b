package lessons

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheCheckFindsEachKindOfFault(t *testing.T) {
	t.Parallel()
	const (
		options = "    predict:\n      run: kubectl run web --image=nginx\n      options:\n" +
			"        - {id: a, say: A, feedback: F, right: true, check: \"%s\"}\n" +
			"        - {id: b, say: B, feedback: F, check: \"%s\"}\n    goals:"
		order = "    order:\n" +
			"      cards: [{id: a, text: A, run: kubectl run web --image=nginx}, " +
			"{id: b, text: B, run: kubectl get pod web}]\n      start: [b, a]\n"
	)
	predict := func(right, wrong string) string {
		return strings.Replace(strings.Replace(options, "%s", right, 1), "%s", wrong, 1)
	}
	for _, c := range []struct{ old, new, want string }{
		{"", "", "3: first: the learner has no way to do this"},
		{"run web", "run other", "10: first: the solution does not finish the step"},
		{"ready(get('pod/web'))", "'true'", "3: first: the step is finished before"},
		{
			"    solution:",
			"    mistakes: [kubectl run web --image=httpd]\n    solution:",
			"10: first: this mistake finishes",
		},
		{
			"    solution:",
			"    alternatives: [kubectl run x --image=httpd]\n    solution:",
			"10: first: this alternative does not",
		},
		{"[[pod]].", "`kubectl get toads -A`.", "6: first: a command in this text fails"},
		{
			"Make a [[pod]].",
			"|\n      ```sh fails\n      kubectl get pods\n      ```",
			"6: first: a command in this text is meant to fail",
		},
		{
			"    goals:",
			"    remember: [{run: helm lisp, does: D}]\n    goals:",
			"7: first: a command in this text fails",
		},
		{
			"    goals:",
			"    buttons: [{id: b, label: B, run: kubectl get toads}]\n    goals:",
			"7: first: this line fails",
		},
		{
			"    goals:",
			"    buttons: [{id: b, label: B, optional: true, run: kubectl get pods -w}]\n    goals:",
			"7: first: this line never ends",
		},
		{
			"    goals:",
			"    switches: [{id: s, label: S, isOn: 'false', turnOn: 'true', turnOff: 'true'}]\n    goals:",
			"7: first: the switch does not turn on",
		},
		{
			"    goals:",
			"    goals:\n      - {id: q, say: Q, answer: \"'toad'\", lookup: echo frog}",
			`8: first: the answer is "toad", which the look-up does not print`,
		},
		{"    goals:", predict("!found('pod/web')", "false"), "10: first: a is marked right, but is not"},
		{"    goals:", predict("true", "found('pod/web')"), "11: first: b is not marked right, but is"},
		{"    goals:", predict("true", "get('pod/web').spek == 1"), "11: first: the check of b cannot be evaluated"},
		{"    goals:", order + "      works: [[b, a]]\n    goals:", "10: first: this order does not work"},
		{
			"    goals:",
			"    pairs: [{id: a, prompt: A, match: Pod, why: W, holds: '!serves(card)'}, " +
				"{id: b, prompt: B, match: X, why: W}]\n    goals:",
			`7: first: the cluster says that "Pod" does not go with "A"`,
		},
		{
			"    goals:",
			"    draw: [{id: fine}, {id: spoilt, setup: kubectl run web --image=oplab.example/crash}]\n    goals:",
			"11: first/spoilt: the solution does not",
		},
	} {
		course, err := loadLesson(strings.Replace(smallLesson, c.old, c.new, 1))
		if err == nil {
			err = course.Check(CheckOptions{})
		}
		if want := "own/lesson.yaml:" + c.want; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestShownCommandsMayNeedTheTaskDoneOrNeverEnd(t *testing.T) {
	t.Parallel()
	const text = "pod, then `kubectl logs -f web` and `kubectl describe KIND NAME`.\n    lab: {}"
	course, err := loadLesson(strings.Replace(smallLesson, "[[pod]].", text, 1))
	if err == nil {
		err = course.Check(CheckOptions{})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestTheExampleInTheDocsPassesItsCheck(t *testing.T) {
	t.Parallel()
	doc, err := os.ReadFile("../docs/authoring.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)````yaml\n(.*?)````").FindSubmatch(doc)[1]
	c, err := withFiles(t, map[string]string{"ask-for-more/lesson.yaml": string(example)})
	if err == nil {
		err = c.Check(CheckOptions{})
	}
	if err != nil {
		t.Error(err)
	}
}
