//go:build unix

package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"syscall"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/notify"
	"oplab/web/internal/webtest"
)

const crowd = 1000

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkLearnerReady opens a step for a crowd of new learners, from the request to the drawn page.
// It then leaves them all watching, and measures what they cost while nothing happens.
func BenchmarkLearnerReady(b *testing.B) {
	for _, step := range []string{"unknown-kind", "self-heal", "recap"} {
		b.Run(step, func(b *testing.B) {
			tour := describe(builtinCourse(b)).Lesson("tour")
			_, err := tour.Begin(tour.StepIndex(step))
			must(b, err)
			for b.Loop() {
				config := webtest.Config()
				config.Limits.Learners = crowd
				config.Limits.SessionBytes = 8 << 30
				s := &Server{webtest.Open(b, builtinCourse(b), config)}
				heap := liveHeap()
				goroutines := runtime.NumGoroutine()
				cpu := cpuTime(b)
				for i := range crowd {
					arrive(b, s, "/lessons/tour/"+step, fmt.Sprintf("192.0.2.%d:1", i%250))
				}
				time.Sleep(time.Second) // The cost includes the last saves, which end in this time.
				perLearner := float64((cpuTime(b) - cpu).Microseconds()) / 1000 / crowd
				kept := (liveHeap() - heap) / 1000 / crowd
				b.ReportMetric(perLearner, "cpu-ms/learner")
				b.ReportMetric(kept, "kB/learner")
				b.ReportMetric(float64(runtime.NumGoroutine()-goroutines), "goroutines-added")

				time.Sleep(time.Second) // The collector finishes returning memory.
				cpu = cpuTime(b)
				time.Sleep(5 * time.Second)
				b.ReportMetric(float64((cpuTime(b)-cpu).Microseconds())/1000/5, "idle-cpu-ms/s-for-all")
				b.ReportMetric(0, "ns/op")
				must(b, s.Shutdown())
			}
		})
	}
}

// arrive loads a page of the tour for a new learner, and watches their session as an open page does.
func arrive(b *testing.B, s *Server, path, remoteAddr string) {
	r := httptest.NewRequestWithContext(b.Context(), http.MethodGet, path, nil)
	r.RemoteAddr = remoteAddr
	response := httptest.NewRecorder()
	s.ServeHTTP(response, r)
	if response.Code != http.StatusOK {
		b.Fatal(response.Code)
	}
	learner, err := s.app.Store.Learner(response.Result().Cookies()[0].Value)
	must(b, err)
	_, err = s.app.Learners.Find(learner)["tour"].Watch(notify.New())
	must(b, err)
}

// BenchmarkStepSolved measures what a learner costs once they have played a step's solution.
func BenchmarkStepSolved(b *testing.B) {
	s := newServer(b)
	lesson := s.app.Course().Lesson("tour")
	_, err := lesson.Begin(len(lesson.Steps) - 1)
	must(b, err)
	for _, step := range []string{"self-heal", "install-order"} {
		b.Run(step, func(b *testing.B) {
			var runs []play.Run
			heap := liveHeap()
			cpu := cpuTime(b)
			for b.Loop() {
				run, err := lesson.Begin(lesson.StepIndex(step))
				must(b, err)
				must(b, run.Do(play.Intent{Do: play.Solve, Step: step}))
				for _, busy := run.Next(); busy; _, busy = run.Next() {
					run.Tick()
				}
				runs = append(runs, run)
			}
			b.ReportMetric(float64((cpuTime(b)-cpu).Milliseconds())/float64(len(runs)), "cpu-ms/learner")
			b.ReportMetric((liveHeap()-heap)/1000/float64(len(runs)), "kB/learner")
			runtime.KeepAlive(runs)
		})
	}
}
