package load

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"oplab/internal/lesson/play"
)

func mustReadLesson(t *testing.T, text string) *Lesson {
	t.Helper()
	course, err := read(fstest.MapFS{
		"own/lesson.yaml": {Data: []byte(text)},
		"own/a.txt":       {Data: []byte("a")},
		"own/more/b.txt":  {Data: []byte("b")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return course.Lessons[0]
}

func TestEachCaseFillsInItsOwnValues(t *testing.T) {
	cases := mustReadLesson(t, `title: T
steps:
  - id: s
    phase: try
    title: Find ((name))
    text: T
    hints: [Common]
    draw: [{id: a, with: {name: toad}}, {id: b, with: {name: frog}, hints: [Own]}]
`).Cases[0]
	var got []string
	for _, step := range cases {
		got = append(got, step.Case.ID.Value+", "+step.Title+", "+step.Hints[0].Plain)
	}
	if want := []string{"a, Find toad, Common", "b, Find frog, Own"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALabAlsoHasTheFilesOfEarlierLabs(t *testing.T) {
	l := mustReadLesson(t, `title: T
steps:
  - {id: one, phase: try, title: T, text: T, lab: {files: [a.txt]}}
  - {id: two, phase: try, title: T, text: T}
  - {id: three, phase: try, title: T, text: T, lab: {files: [more]}}
`)
	for step, want := range map[int][]string{0: {inHome("a.txt")}, 2: {inHome("a.txt"), inHome("more/b.txt")}} {
		if got := slices.Sorted(maps.Keys(l.Steps[step].Lab.Home)); !slices.Equal(got, want) {
			t.Errorf("step %d has %v, want %v", step, got, want)
		}
	}
}

func TestTheCardsOfPairsAreNeverInTheOrderOfTheirBoxes(t *testing.T) {
	a := play.Pair{ID: play.Word{Value: "a"}, Match: "Apple"}
	b := play.Pair{ID: play.Word{Value: "b"}, Match: "Bean"}
	for _, pairs := range [][]play.Pair{{a, b}, {b, a}} {
		if sort := pairsAsSort(pairs); sort.Cards[0].Box == sort.Boxes[0].ID {
			t.Errorf("the first card belongs in the first box, %s", sort.Boxes[0].ID.Value)
		}
	}
}
