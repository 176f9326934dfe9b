// Package handlers maps the site's addresses to the functions that serve them. Those functions are in its
// subpackages, one for each area of the site.
package handlers

import (
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"oplab/web/internal/app"
	"oplab/web/internal/handlers/account"
	"oplab/web/internal/handlers/guest"
	"oplab/web/internal/handlers/lab"
	"oplab/web/internal/handlers/learn"
	"oplab/web/internal/handlers/student"
	"oplab/web/internal/handlers/teacher"
	"oplab/web/internal/kubeconfig"
	"oplab/web/internal/request"
)

// lessonID matches the id of any lesson in a chapter. The ids of the other lessons start with an underscore.
const lessonID = "{lesson:[^_].*}"

// routes makes HTTP handlers for one app.
type routes struct{ app *app.App }

// as makes a handler for the visitor whom identify finds.
func (rs routes) as(identify, handle request.Func) http.HandlerFunc {
	return request.Handler(rs.app, identify, handle)
}

// visitor makes a handler for a learner, or for the guest at a kiosk.
func (rs routes) visitor(handle request.Func) http.HandlerFunc { return rs.as(request.Visitor, handle) }

// withClasses makes a handler for a learner's request that may read or change a class.
func (rs routes) withClasses(handle request.Func) http.HandlerFunc {
	return rs.as(request.Learner((*request.Request).RouteToClasses), handle)
}

// New returns the router of a whole site.
func New(a *app.App) http.Handler {
	rs := routes{a}
	router := chi.NewRouter()
	router.Use(measure(a.Metrics), secureHeaders, asSent(&a.Site))
	router.Use(middleware.StripSlashes, middleware.GetHead, http.NewCrossOriginProtection().Handler)
	router.NotFound(rs.visitor(func(*request.Request) error {
		return request.NotFound("There is no page at this address.")
	}))
	router.Get("/healthz", serveLiveness)
	router.Get("/readyz", serveReadiness(a.Store))
	router.Get("/live/{lesson}/{step}", rs.as(request.VisitorOrWidget, learn.Socket))
	router.HandleFunc(kubeconfig.APIRoot, rs.as(request.Anyone, lab.API))
	router.HandleFunc(kubeconfig.APIRoot+"/*", rs.as(request.Anyone, lab.API))

	compressed := router.With(middleware.Compress(6))
	rs.everywhere(compressed)
	rs.notOnKiosk(compressed.With(redirectKiosk(a)))
	return router
}

// everywhere adds the routes that a kiosk's screen may open too.
func (rs routes) everywhere(r chi.Router) {
	r.Get("/static/{version}/*", serveAsset)
	r.Get("/embed.js", serveWidgetLoader)
	r.Get("/", rs.visitor(func(req *request.Request) error {
		if req.AtKiosk() {
			return guest.Showcase(req)
		}
		return learn.Map(req)
	}))
	r.Get("/kiosk", rs.visitor(guest.KioskMenu))
	r.Get("/lessons/"+lessonID, rs.visitor(learn.Resume))
	r.Get("/lessons/"+lessonID+"/{step}", rs.visitor(learn.Step))
	r.Get("/finished/"+lessonID, rs.visitor(learn.Ending))
	r.Post("/finished/"+lessonID, rs.visitor(learn.Replay))

	r.Route("/workspace/{lesson}", func(r chi.Router) {
		r.Get("/file", rs.as(request.VisitorOrWidget, lab.ReadFile))
		r.Put("/file", rs.as(request.VisitorOrWidget, lab.SaveFile))
		r.Post("/complete", rs.as(request.VisitorOrWidget, lab.Complete))
		r.Post("/check", rs.as(request.VisitorOrWidget, lab.Check))
		r.Get("/kinds", rs.as(request.VisitorOrWidget, lab.Kinds))
		r.Get("/schemas", rs.as(request.VisitorOrWidget, lab.Schemas))
	})
	r.Route("/embed", func(r chi.Router) {
		widget := rs.as(request.Anyone, guest.Widget)
		r.Get("/", widget)
		r.Get("/"+lessonID, widget)
		r.Get("/"+lessonID+"/{step}", widget)
	})
	r.Route("/continue/{guest}/{lesson}/{step}", func(r chi.Router) {
		handover := rs.as(request.Learner(guest.RouteToGuest), guest.NewHandovers().Serve)
		r.Get("/", handover)
		r.Post("/", handover)
	})
}

// notOnKiosk adds the rest of the site.
func (rs routes) notOnKiosk(r chi.Router) {
	r.Get("/playground", rs.visitor(learn.Playground))
	r.Get("/glossary", rs.visitor(learn.Glossary))
	r.Get("/cheat-sheet", rs.visitor(learn.CheatSheet))
	r.Get("/share/"+lessonID+"/{step}", rs.visitor(guest.Snippet))
	r.Get("/shared/{code}", rs.visitor(lab.Shared))
	r.Post("/shared/{code}", rs.visitor(lab.Shared))
	r.Route("/cluster/{lesson}", func(r chi.Router) {
		r.Post("/kubeconfig", rs.visitor(lab.Kubeconfig))
		r.Get("/manifests.yaml", rs.visitor(lab.Manifests))
	})
	r.Route("/exam", func(r chi.Router) {
		r.Get("/", rs.visitor(learn.ExamFront))
		r.Post("/", rs.visitor(learn.StartExam))
		r.Get("/report", rs.visitor(learn.ExamReport))
		r.Get("/resume", rs.visitor(learn.ResumeExam))
		r.Get("/{task}", rs.visitor(learn.ExamTask))
	})
	r.Route("/review", func(r chi.Router) {
		r.Get("/", rs.visitor(learn.NewReview()))
		r.Post("/", rs.visitor(learn.AnswerReview))
	})
	r.Route("/progress", rs.account)

	classes := r.With(refuseOnKioskServer(rs.app))
	classes.Route("/join", func(r chi.Router) {
		r.Get("/", rs.visitor(student.JoinForm))
		r.Post("/", rs.withClasses(student.Join))
	})
	classes.Route("/class", func(r chi.Router) {
		r.Get("/", rs.visitor(student.Home))
		r.Get("/live", rs.visitor(student.Socket))
		r.Post("/leave", rs.visitor(student.Leave))
	})
	classes.Route("/teach", rs.teacher)
}

func (rs routes) account(r chi.Router) {
	r.Get("/", rs.visitor(account.Progress))
	r.Get("/link", rs.visitor(account.ShowLink))
	r.Post("/link", rs.visitor(account.MakeLink))
	r.Get("/link/{code}", rs.visitor(account.OfferLink))
	r.Post("/link/{code}", rs.withClasses(account.TakeLink))
	r.Post("/copies/restore", rs.visitor(account.RestoreCopy))
	r.Post("/copies/delete", rs.visitor(account.DeleteCopy))
	r.Post("/shares/delete", rs.visitor(account.DeleteShare))
	r.Post("/erase", rs.as(request.Learner(account.RouteToErase), account.Erase))
	r.Get("/erased", rs.as(request.Anyone, account.Erased))
}

func (rs routes) teacher(r chi.Router) {
	r.Get("/", rs.as(request.Teacher, teacher.NewClassForm))
	r.Post("/", rs.as(request.Teacher, teacher.CreateClass))
	r.Get("/{class}/link/{secret}", rs.as(request.Teacher, teacher.OpenLink))

	ofClass := func(handle func(teacher.Request) error) http.HandlerFunc {
		return rs.as(request.Teacher, teacher.OfClass(handle))
	}
	r.Get("/{class}", ofClass(teacher.Console))
	r.Post("/{class}", ofClass(teacher.Act))
	r.Get("/{class}/live", ofClass(teacher.ConsoleSocket))
	r.Get("/{class}/results.csv", ofClass(teacher.Results))
	r.Get("/{class}/projector", ofClass(teacher.Projector))
	r.Get("/{class}/projector/live", ofClass(teacher.ProjectorSocket))
	r.Get("/{class}/look/{member}", ofClass(teacher.Look))
	r.Get("/{class}/look/{member}/live", ofClass(teacher.LookSocket))
}
