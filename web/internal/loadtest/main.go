// Command loadtest measures the server under load. It starts a server of its own on loopback, connects simulated
// learners to it over real sockets for a set time, and prints how long they waited.
// docs/performance.md has the results.
//
//	go run ./web/internal/loadtest [-scene play|rush|return] [-learners N] [-for TIME] [-pest flood|deaf|hot]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"oplab/internal/lesson/play"
	"oplab/lessons"
)

// maxDuration is the largest value of -for.
const maxDuration = time.Hour

// settings holds the values of the flags.
type settings struct {
	binary   string
	scenario string
	overload string
	learners int
	duration time.Duration
	interval time.Duration
}

func (s settings) valid() bool {
	if scenarios[s.scenario] == nil || s.overload != "" && overloads[s.overload] == nil {
		return false
	}
	return s.learners >= 1 && s.interval > 0 && s.duration <= maxDuration
}

func main() {
	// Loading the course runs the mistakes that its lessons make on purpose, and Kubernetes' libraries would log them.
	klog.SetLogger(logr.Discard())
	var s settings
	flag.StringVar(&s.binary, "oplab", "", "the `program` to start (default: it is built from ./cmd/oplab)")
	flag.StringVar(&s.scenario, "scene", "play",
		"play the lessons; rush to one in the same second; or return after being idle")
	flag.IntVar(&s.learners, "learners", 1000, "how many there are")
	flag.DurationVar(&s.duration, "for", 3*time.Minute, "how long to measure, once all have arrived; at most an hour")
	flag.DurationVar(&s.interval, "every", 10*time.Second, "how often each acts")
	flag.StringVar(&s.overload, "pest", "",
		"add one learner who sends a flood of commands, is deaf to the socket, or runs a hot controller")
	flag.Parse()
	if !s.valid() || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(s); err != nil {
		log.Fatal(err)
	}
}

func run(s settings) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// Building the server with an empty cache can take half of the extra time.
	ctx, cancel := context.WithTimeout(ctx, s.duration+30*time.Minute)
	defer cancel()
	builtin, err := lessons.Builtin()
	if err != nil {
		return err
	}
	d := &driver{settings: s, course: &play.Course{}, results: newResults()}
	builtin.Describe(d.course)
	if d.starts, err = startsOf(d.course); err != nil {
		return err
	}
	flags := []string{fmt.Sprint("--max-learners=", s.learners+1)}
	if s.scenario == "return" {
		flags = append(flags, "--idle="+idleAfter.String())
	}
	if d.server, err = startServer(ctx, s.binary, flags...); err != nil {
		return err
	}
	scenarios[s.scenario](d, ctx)
	d.server.stop()
	return d.results.report(os.Stdout)
}
