package app

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics has the measurements that requests update. docs/hosting.md lists all of the registry's.
type Metrics struct {
	Registry   *prometheus.Registry
	Requests   *prometheus.CounterVec
	Durations  *prometheus.HistogramVec
	Sockets    prometheus.Gauge
	TurnedAway prometheus.Counter
}

func newMetrics(a *App) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	addReadings(add, a)
	return &Metrics{
		Registry: registry,
		Requests: add.NewCounterVec(
			prometheus.CounterOpts{Name: "oplab_requests_total", Help: "Requests answered."},
			[]string{"route", "code"}),
		Durations: add.NewHistogramVec(
			prometheus.HistogramOpts{Name: "oplab_request_seconds", Help: "Time to answer, except for sockets."},
			[]string{"route"}),
		Sockets: add.NewGauge(prometheus.GaugeOpts{Name: "oplab_sockets", Help: "Pages that are connected."}),
		TurnedAway: add.NewCounter(prometheus.CounterOpts{
			Name: "oplab_turned_away_total",
			Help: "Requests refused because the lab was full.",
		}),
	}
}

// addReadings adds the metrics that are read from the app's parts when they are asked for.
func addReadings(add promauto.Factory, a *App) {
	gauge := func(name, help string, read func() float64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	counter := func(name, help string, read func() float64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, read)
	}
	gauge("oplab_learners", "Learners in memory.",
		func() float64 { return float64(a.Learners.Count()) })
	gauge("oplab_guests", "Visitors of widgets and kiosks in memory.",
		func() float64 { return float64(a.Guests.Count()) })
	gauge("oplab_session_bytes", "The estimated memory of all open lessons.",
		func() float64 { return float64(a.Learners.MemoryUsed()) })
	gauge("oplab_data_bytes", "How much of the database is in use.",
		func() float64 { return float64(a.Store.Size()) })
	gauge("oplab_data_budget_bytes", "How much the database may hold.",
		func() float64 { return float64(a.Store.Budget()) })
	counter("oplab_failed_writes_total", "Writes that the database has refused.",
		func() float64 { return float64(a.Store.FailedWrites()) })
	counter("oplab_turns_total", "Clusters' ticks and saves.",
		func() float64 { return float64(a.Learners.SchedulerStats().Runs) })
	counter("oplab_turns_late_total", "Ticks and saves that waited more than 0.1 s for a core.",
		func() float64 { return float64(a.Learners.SchedulerStats().Late) })
	counter("oplab_turns_waited_seconds_total", "Time that all ticks and saves waited.",
		func() float64 { return a.Learners.SchedulerStats().Waited.Seconds() })
}
