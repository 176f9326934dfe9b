package teacher

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/class"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
	"oplab/web/internal/views"
)

// sendHint sends a note to one member, to the members who keep meeting an error, or else to the whole class.
// If the form has no text, each member gets the next hint of their own step.
func sendHint(r Request) (string, error) {
	text := strings.TrimSpace(r.Field("text"))
	if utf8.RuneCountInString(text) > views.MaxHint {
		return "", fmt.Errorf("A hint may have %d characters at most.", views.MaxHint)
	}
	member, stuckOn := r.Field("member"), r.Field("error")
	people := r.class.Room().Where(func(p classroom.Person) bool {
		return p.Present && (member == "" || p.ID == member) && (stuckOn == "" || p.Repeated.Error == stuckOn)
	})
	if err := r.countSending(); err != nil {
		return "", err
	}
	sent := 0
	for _, p := range people {
		note := classroom.Note{Title: "A hint from your teacher", Text: text}
		if s := r.sessionOf(p); text == "" && s != nil {
			s.Show(func(screen play.Screen, _ controls.State) { note.Text = nextHint(screen, p.Note.Text) })
		}
		if note.Text == "" {
			continue
		}
		if err := r.class.SetNote(p.Learner, note); err != nil && !errors.Is(err, class.ErrNoMember) {
			return "", err
		}
		sent++
	}
	switch {
	case len(people) == 0:
		return "", errors.New("Nobody is there to get it.")
	case sent == 0:
		return "", errors.New("Their step has no hints. Type one in the console.")
	}
	return "Sent to " + words.Count(sent, "learner") + ".", nil
}

// nextHint returns the first hint that a learner has neither asked for nor just been sent, or else the last hint.
func nextHint(screen play.Screen, lastSent string) string {
	hints := screen.Step.Hints
	if len(hints) == 0 {
		return ""
	}
	afterSent := 1 + slices.IndexFunc(hints, func(hint play.Prose) bool { return hint.Plain == lastSent })
	return hints[min(max(screen.Hints, afterSent), len(hints)-1)].Plain
}
