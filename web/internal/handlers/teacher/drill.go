package teacher

import (
	"errors"
	"fmt"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

// runDrill breaks the cluster of each learner whose step lets them repair it.
func runDrill(r Request) (string, error) {
	room := r.room()
	if err := r.checkCounter("pace", room.Pace.Serial); err != nil {
		return "", err
	}
	drill, err := findDrill(room, r.Field("fault"))
	if err != nil {
		return "", err
	}
	const question = "Run the drill %q? It changes the cluster that each learner has open, and you cannot undo it."
	if err := r.confirm(room.Room, fmt.Sprintf(question, drill.Title)); err != nil {
		return "", err
	}
	if err := r.countSending(); err != nil {
		return "", err
	}

	note := classroom.Note{Title: "A drill", Text: drill.Symptom + " Reset returns the step to its start."}
	var broken, unharmed, skipped int
	for _, p := range room.Present() {
		switch s := r.sessionOf(p); {
		case s == nil || !canRepair(s, drill):
			skipped++
		case s.RunDrill(drill.Run):
			broken++
			_ = r.class.SetNote(p.Learner, note) // The learner may have just been removed.
		default:
			unharmed++
		}
	}
	answer := "Broke " + words.Count(broken, "cluster") + "."
	if unharmed > 0 {
		answer += " " + words.Count(unharmed, "learner") + " had nothing for this fault to break."
	}
	if skipped > 0 {
		answer += " Skipped " + words.Count(skipped, "learner") + " whose page has no way to repair it."
	}
	return answer, nil
}

// findDrill returns the drill with an id, if the class can have it where it is now.
func findDrill(room views.Room, id string) (play.Drill, error) {
	isChosen := func(d play.Drill) bool { return d.ID == id }
	if !slices.ContainsFunc(room.Course.Drills, isChosen) {
		return play.Drill{}, errors.New("Choose a fault.")
	}
	offered := room.Drills()
	i := slices.IndexFunc(offered, isChosen)
	if i < 0 {
		return play.Drill{}, errors.New(room.WhyNoDrill())
	}
	return offered[i], nil
}

func canRepair(s *session.Session, drill play.Drill) (can bool) {
	s.Show(func(screen play.Screen, _ controls.State) {
		can = screen.Exam == nil && drill.RepairableIn(screen.Step)
	})
	return can
}
