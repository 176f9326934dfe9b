package teacher

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/request"
	"oplab/web/internal/secrets"
	"oplab/web/internal/views"
)

var errNoLessons = errors.New("Choose at least one lesson.")

// NewClassForm serves the form that creates a class, and lists the classes that this browser teaches.
func NewClassForm(r *request.Request) error {
	return showForm(r, http.StatusOK, views.NewClassForm{Lessons: r.Course.LessonIDs()})
}

func showForm(r *request.Request, status int, form views.NewClassForm) error {
	form.NeedsKey = r.App.TeacherKey != ""
	return r.ShowAlone(status, views.NewClass(r.Course, form, ownClasses(r)))
}

// ownClasses returns the classes whose secrets the browser holds, and deletes the cookies of classes that have ended.
func ownClasses(r *request.Request) (rooms []classroom.Room) {
	for _, cookie := range r.R.Cookies() {
		id, isClass := strings.CutPrefix(cookie.Name, listCookiePrefix)
		if !isClass {
			continue
		}
		if c := r.App.Classes.Taught(id, cookie.Value); c != nil {
			rooms = append(rooms, c.Room())
		} else {
			r.SetCookie(cookie.Name, "/teach", "", -1)
		}
	}
	return rooms
}

// CreateClass creates a class and opens its console, or shows the form again with the problem.
func CreateClass(r *request.Request) error {
	form := views.NewClassForm{Lessons: chosenLessons(r), Days: r.Field("days")}
	id, secret, err := create(r, form)
	if err != nil {
		form.Problem = err.Error()
		return showForm(r, request.FormStatus(err), form)
	}
	return signIn(r, id, secret)
}

func create(r *request.Request, form views.NewClassForm) (id, secret string, err error) {
	const wrongKey = "That is not the teacher key. The server prints it when it starts, unless it was given one."
	given, wanted := strings.TrimSpace(r.Field("key")), strings.TrimSpace(r.App.TeacherKey)
	if err := request.CheckGuess(r, r.App.TeacherKey == "" || secrets.Equal(given, wanted), wrongKey); err != nil {
		return "", "", err
	}
	days, known := views.Lifetimes[form.Days]
	if !known {
		return "", "", errors.New("Choose how long to keep the class.")
	}
	if len(form.Lessons) == 0 {
		return "", "", errNoLessons
	}
	c, secret, err := r.App.Classes.Create(form.Lessons, time.Duration(days)*24*time.Hour)
	if err != nil {
		return "", "", err
	}
	return c.ID, secret, nil
}

// chosenLessons returns the ids that the form has ticked, in the course's order.
func chosenLessons(r *request.Request) []string {
	r.Field("lesson") // This parses the form, within the limit on its size.
	all := append(r.Course.LessonIDs(), play.PlaygroundID)
	return slices.DeleteFunc(all, func(id string) bool { return !slices.Contains(r.R.Form["lesson"], id) })
}

// OpenLink lets in the holder of a teacher's link.
func OpenLink(r *request.Request) error { return signIn(r, r.Param("class"), r.Param("secret")) }

func signIn(r *request.Request, id, secret string) error {
	if r.App.Classes.Taught(id, secret) == nil {
		return errNotTeacher
	}
	r.SetCookie(classCookie, views.ConsoleURL(id), secret, request.CookieLifetime)
	return r.Redirect(views.ConsoleURL(id))
}
