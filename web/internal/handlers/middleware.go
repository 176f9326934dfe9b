package handlers

import (
	"cmp"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"oplab/web/internal/address"
	"oplab/web/internal/app"
	"oplab/web/internal/replica"
	"oplab/web/internal/request"
	"oplab/web/internal/views"
)

// wrap turns a function that calls the next handler into middleware.
func wrap(serve func(w http.ResponseWriter, r *http.Request, next http.Handler)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, next) })
	}
}

// measure counts and logs each request, and recovers from a handler's panic. It records only the route, because
// paths and queries hold links, codes and guests' tokens.
func measure(metrics *app.Metrics) func(http.Handler) http.Handler {
	return wrap(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		began := time.Now()
		response := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer func() {
			route := cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "other")
			cause := recover()
			if cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it in the same way.
				panic(cause)
			}
			if cause != nil {
				slog.Error("a request failed", "route", route, "cause", cause, "stack", string(debug.Stack()))
				http.Error(response, request.InternalError, http.StatusInternalServerError)
			}
			status, took := cmp.Or(response.Status(), http.StatusOK), time.Since(began)
			metrics.Requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
			if status != http.StatusSwitchingProtocols {
				metrics.Durations.WithLabelValues(route).Observe(took.Seconds())
			}
			slog.Debug("request", "method", r.Method, "route", route, "status", status, "took", took)
		}()
		next.ServeHTTP(response, r)
	})
}

var secureHeaders = wrap(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
	w.Header().Set("Content-Security-Policy", request.DefaultPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Permissions-Policy", "camera=(), geolocation=(), microphone=()")
	next.ServeHTTP(w, r)
})

// asSent passes each request on as the visitor sent it. A request from another replica is in that form already.
func asSent(site *address.Site) func(http.Handler) http.Handler {
	return wrap(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !replica.Forwarded(r) {
			var err error
			if r, err = site.AsSent(r); err != nil {
				http.Error(w, err.Error(), http.StatusMisdirectedRequest)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// redirectKiosk sends a kiosk's screen to its menu.
func redirectKiosk(a *app.App) func(http.Handler) http.Handler {
	return wrap(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if request.IsKiosk(a, r) {
			http.Redirect(w, r, a.Site.SubPath().Before(views.KioskURL), http.StatusSeeOther)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuseOnKioskServer keeps classes off a kiosk's server. That server has no teacher key, so anyone could create one.
func refuseOnKioskServer(a *app.App) func(http.Handler) http.Handler {
	refuse := request.Handler(a, request.Anyone, func(*request.Request) error {
		return request.Refuse(http.StatusForbidden, "This server runs a kiosk, so it holds no classes.")
	})
	return wrap(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if a.Kiosk != nil {
			next = refuse
		}
		next.ServeHTTP(w, r)
	})
}
