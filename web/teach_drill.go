package web

import (
	"errors"
	"fmt"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
)

// drill breaks the cluster of each learner whose step lets them repair it.
func (l lectern) drill() (string, error) {
	room := l.room()
	if err := l.meantFor("pace", room.Pace.Serial); err != nil {
		return "", err
	}
	chosen := func(d play.Drill) bool { return d.ID == l.field("fault") }
	offered := room.Drills()
	at := slices.IndexFunc(offered, chosen)
	switch {
	case !slices.ContainsFunc(l.course.Drills, chosen):
		return "", errors.New("Choose a fault.")
	case at < 0:
		return "", errors.New(room.WhyNoDrill())
	}
	drill := offered[at]
	const question = "Run the drill %q? It changes the cluster that each learner has open, and you cannot undo it."
	if err := l.confirm(room.Room, fmt.Sprintf(question, drill.Title)); err != nil {
		return "", err
	}
	if err := l.countSending(); err != nil {
		return "", err
	}

	note := class.Note{Title: "A drill", Text: drill.Symptom + " Reset returns the step to its start."}
	var broken, unharmed, skipped int
	for _, p := range room.Present() {
		switch session := l.sessionOf(p); {
		case session == nil || !canRepair(session, drill):
			skipped++
		case session.Disturb(drill.Run):
			broken++
			_ = l.class.Tell(p.Learner, note) // They may have just been removed.
		default:
			unharmed++
		}
	}
	said := "Broke " + words.Count(broken, "cluster") + "."
	if unharmed > 0 {
		said += " " + words.Count(unharmed, "learner") + " had nothing for this fault to break."
	}
	if skipped > 0 {
		said += " Skipped " + words.Count(skipped, "learner") + " whose page has no way to repair it."
	}
	return said, nil
}

func canRepair(session *live.Session, drill play.Drill) (can bool) {
	session.Show(func(screen play.Screen, _ live.Clock) {
		can = screen.Exam == nil && drill.RepairableIn(screen.Step)
	})
	return can
}
