// Command crowd is the load driver. It starts a server of its own on loopback, sends learners to it over real sockets
// for a set time, and prints what they saw. docs/performance.md has its figures.
//
//	go run ./web/internal/crowd [-scene play|rush|return] [-learners N] [-for TIME] [-pest flood|deaf|hot]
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

// longest bounds -for.
const longest = time.Hour

type settings struct {
	binary, scene, pest string
	learners            int
	duration, every     time.Duration
}

func main() {
	klog.SetLogger(logr.Discard()) // Reading the course runs its lessons' deliberate mistakes.
	var s settings
	flag.StringVar(&s.binary, "oplab", "", "the `program` to start (default: it is built from ./cmd/oplab)")
	flag.StringVar(&s.scene, "scene", "play", "play the lessons; rush to one in the same second; or return after being idle")
	flag.IntVar(&s.learners, "learners", 1000, "how many there are")
	flag.DurationVar(&s.duration, "for", 3*time.Minute, "how long to measure, once all have arrived; at most an hour")
	flag.DurationVar(&s.every, "every", 10*time.Second, "how often each acts")
	flag.StringVar(&s.pest, "pest", "", "add one learner who sends a flood of commands, is deaf to the socket, or runs a hot controller")
	flag.Parse()
	if scenes[s.scene] == nil || s.pest != "" && pests[s.pest] == nil || s.learners < 1 || s.every <= 0 || s.duration > longest || flag.NArg() > 0 {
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
	ctx, cancel := context.WithTimeout(ctx, s.duration+30*time.Minute) // A cold build takes half of that.
	defer cancel()
	builtin, err := lessons.Builtin()
	if err != nil {
		return err
	}
	c := &crowd{settings: s, course: &play.Course{}, tally: newTally()}
	builtin.Describe(c.course)
	if c.places, err = placesOf(c.course); err != nil {
		return err
	}
	flags := []string{fmt.Sprint("--max-learners=", s.learners+1)}
	if s.scene == "return" {
		flags = append(flags, "--idle="+idleAfter.String())
	}
	if c.server, err = startServer(ctx, s.binary, flags...); err != nil {
		return err
	}
	scenes[s.scene](c, ctx)
	c.server.stop()
	return c.tally.report(os.Stdout)
}
