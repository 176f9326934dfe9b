// Package student serves the pages on which a learner joins, follows and leaves a class.
package student

import (
	"net/http"

	"oplab/web/internal/class"
	"oplab/web/internal/classroom"
	"oplab/web/internal/handlers/marks"
	"oplab/web/internal/request"
	"oplab/web/internal/secrets"
	"oplab/web/internal/views"
)

func readForm(r *request.Request) views.JoinForm {
	return views.JoinForm{Code: r.Field("code"), Invitation: r.Field("invitation"), Membership: r.Membership()}
}

// JoinForm only fills in the code of a link, so it tells nobody whether that code is real.
// It gives the browser its token now, so that a form which is sent twice makes one member.
func JoinForm(r *request.Request) error {
	if err := r.GiveToken(); err != nil {
		return err
	}
	form := readForm(r)
	form.Left = r.R.URL.Query().Has("left")
	return r.ShowAlone(http.StatusOK, views.Join(form))
}

// Join puts the learner in the class that the form names, or shows the form again with the problem.
func Join(r *request.Request) error {
	form := readForm(r)
	form.Name = r.Field("nickname")
	c, err := findClass(r, form)
	if err == nil {
		err = enter(r, c, form.Name)
	}
	if err != nil {
		form.Problem = err.Error()
		return r.ShowAlone(request.FormStatus(err), views.Join(form))
	}
	return r.Redirect(views.PaceURL(c.State().Pace))
}

// findClass returns the class that a form names. A member, or someone who has the QR code's link, is not guessing.
// They therefore get in even when their address has used up its tries.
func findClass(r *request.Request, form views.JoinForm) (*class.Class, error) {
	c := r.App.Classes.ByCode(form.Code)
	if c != nil && (c.Knows(r.Learner) || secrets.Equal(form.Invitation, c.State().Invitation())) {
		return c, nil
	}
	return c, request.CheckGuess(r, c != nil, "No class has that code. Check it against the screen.")
}

// enter moves a learner into a class from the class that they are in, if any. If it fails, they stay where they are.
func enter(r *request.Request, c *class.Class, nickname string) error {
	if err := r.GiveToken(); err != nil {
		return err
	}
	var results map[string]classroom.Result
	if old := r.App.Classes.Of(r.Learner); old != nil && old != c {
		working, err := marks.StillWorking(r, old, r.Learner)
		if err != nil {
			return err
		}
		if working {
			const message = "You are taking your class's exam. Hand it in before you join another class."
			return request.Refuse(http.StatusConflict, message)
		}
		if results, err = marks.Results(r, old.State(), r.Learner); err != nil {
			return err
		}
	}
	if err := r.App.Classes.Join(c, r.Learner, nickname, results); err != nil {
		return err
	}
	saveForReplicas(r, c)
	return nil
}

// Leave takes the learner out of their class. If they are taking the class's exam, it is handed in as it stands.
func Leave(r *request.Request) error {
	c := r.App.Classes.Of(r.Learner)
	if c == nil {
		return r.Redirect("/")
	}
	if err := marks.CollectFinal(r, c, r.Learner); err != nil {
		return err
	}
	results, err := marks.Results(r, c.State(), r.Learner)
	if err != nil {
		return err
	}
	if err := r.App.Classes.Leave(c, r.Learner, results); err != nil {
		return request.Refuse(request.FormStatus(err), err.Error())
	}
	saveForReplicas(r, c)
	return r.Redirect("/")
}

// saveForReplicas waits until a class is saved, because the other replicas ask the database who is in a class.
func saveForReplicas(r *request.Request, c *class.Class) {
	if r.App.Replica != nil {
		_ = c.Save() // The class tries again, and its pages say that it is not saved.
	}
}
