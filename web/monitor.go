package web

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics are listed in docs/hosting.md.
type metrics struct {
	registry   *prometheus.Registry
	requests   *prometheus.CounterVec
	durations  *prometheus.HistogramVec
	sockets    prometheus.Gauge
	turnedAway prometheus.Counter
}

func (s *Server) newMetrics() metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "oplab_learners", Help: "Learners in memory."},
		func() float64 { return float64(s.learners.Count()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "oplab_guests", Help: "Visitors of widgets and kiosks in memory."},
		func() float64 { return float64(s.guests.Count()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "oplab_session_bytes", Help: "The estimated memory of all open lessons."},
		func() float64 { return float64(s.learners.MemoryUsed()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "oplab_data_bytes", Help: "How much of the database is in use."},
		func() float64 { return float64(s.store.Size()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "oplab_data_budget_bytes", Help: "How much the database may hold."},
		func() float64 { return float64(s.store.Budget()) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "oplab_failed_writes_total", Help: "Writes that the database has refused."},
		func() float64 { return float64(s.store.FailedWrites()) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "oplab_turns_total", Help: "Clusters' ticks and saves."},
		func() float64 { return float64(s.learners.Queueing().Turns) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "oplab_turns_late_total", Help: "Those that waited more than 0.1 s for a core."},
		func() float64 { return float64(s.learners.Queueing().Late) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "oplab_turns_waited_seconds_total", Help: "Time that they all waited."},
		func() float64 { return s.learners.Queueing().Waited.Seconds() })
	return metrics{
		registry:   registry,
		requests:   add.NewCounterVec(prometheus.CounterOpts{Name: "oplab_requests_total", Help: "Requests answered."}, []string{"route", "code"}),
		durations:  add.NewHistogramVec(prometheus.HistogramOpts{Name: "oplab_request_seconds", Help: "Time to answer, except for sockets."}, []string{"route"}),
		sockets:    add.NewGauge(prometheus.GaugeOpts{Name: "oplab_sockets", Help: "Pages that are connected."}),
		turnedAway: add.NewCounter(prometheus.CounterOpts{Name: "oplab_turned_away_total", Help: "Requests refused because the lab was full."}),
	}
}

// Metrics returns a handler that answers in Prometheus' format. It asks for no credentials, so keep it off the public address.
func (s *Server) Metrics() http.Handler {
	return promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{})
}

// watch counts and logs each request, by its route alone: paths and queries hold links, codes and guests' tokens.
func (s *Server) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, answer := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer func() {
			route, cause := cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "other"), recover()
			if cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it in the same way.
				panic(cause)
			}
			if cause != nil {
				slog.Error("a request failed", "route", route, "cause", cause, "stack", string(debug.Stack()))
				http.Error(answer, oursToMend, http.StatusInternalServerError)
			}
			status, took := cmp.Or(answer.Status(), http.StatusOK), time.Since(began)
			s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
			if status != http.StatusSwitchingProtocols {
				s.metrics.durations.WithLabelValues(route).Observe(took.Seconds())
			}
			slog.Debug("request", "method", r.Method, "route", route, "status", status, "took", took)
		}()
		next.ServeHTTP(answer, r)
	})
}

func serveLiveness(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

// serveReadiness stays ready when the lab is full, since those inside must still be sent here.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if err := s.store.Ping(); err != nil {
		http.Error(w, stored(err).Error(), http.StatusServiceUnavailable)
		return
	}
	serveLiveness(w, r)
}
