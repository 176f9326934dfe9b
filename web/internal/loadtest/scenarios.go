package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"oplab/internal/lesson/play"
)

const (
	// rampUp is the time over which the learners arrive. Measuring starts after it.
	rampUp = time.Minute
	// idleAfter is the server's --idle flag in the scenario "return".
	idleAfter = 30 * time.Second
)

// driver runs one scenario against a server.
type driver struct {
	settings
	server  *server
	course  *play.Course
	starts  starts
	results *results
}

// scenarios is keyed by the values of -scene.
var scenarios = map[string]func(*driver, context.Context){
	"play":   (*driver).play,
	"rush":   (*driver).rush,
	"return": (*driver).returnAfterIdle,
}

// sleep returns early if ctx ends.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// forEachLearner calls do in a goroutine for each learner, and waits for all the calls. It spreads the starts of the
// calls evenly over a period.
func (d *driver) forEachLearner(ctx context.Context, period time.Duration, do func(number int)) {
	var all sync.WaitGroup
	for number := range d.learners {
		all.Go(func() {
			sleep(ctx, period*time.Duration(number)/time.Duration(d.learners))
			do(number)
		})
	}
	all.Wait()
}

// play has every learner solve steps until the measurement ends.
func (d *driver) play(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if d.overload != "" {
		go d.runOverload(ctx)
	}
	go func() {
		defer cancel()
		sleep(ctx, rampUp)
		d.measure(ctx)
	}()
	d.forEachLearner(ctx, rampUp, func(number int) {
		newLearner(d, number).keepPlaying(ctx, d.starts.forLearner(number))
	})
}

// measure discards the times so far, and then prints the server's usage once a minute until the duration has passed.
func (d *driver) measure(ctx context.Context) {
	d.results.clearTimes()
	last := readUsage(ctx, d.server)
	for left := d.duration; left > 0 && ctx.Err() == nil; left -= time.Minute {
		sleep(ctx, min(left, time.Minute))
		now := readUsage(ctx, d.server)
		fmt.Println(now.since(last))
		last = now
	}
}

// rush has every learner open the course's last lab within a second. That lab has one of the largest clusters.
func (d *driver) rush(ctx context.Context) {
	began := time.Now()
	lastLab := d.starts.labs[len(d.starts.labs)-1]
	d.forEachLearner(ctx, time.Second, func(number int) {
		if err := newLearner(d, number).open(ctx, lastLab); err != nil {
			d.results.addError(err)
		}
	})
	fmt.Printf("All were ready %v after the first set out.\n", time.Since(began).Round(time.Millisecond))
}

// returnAfterIdle has every learner open a lab and then do nothing. After the server has removed their sessions from
// memory, their pages connect again.
func (d *driver) returnAfterIdle(ctx context.Context) {
	labs := d.starts.labs
	learners := make([]*learner, d.learners)
	d.forEachLearner(ctx, rampUp, func(number int) {
		learners[number] = newLearner(d, number)
		if err := learners[number].open(ctx, labs[number%len(labs)]); err != nil {
			d.results.addError(err)
		}
	})

	sleep(ctx, 2*idleAfter)
	before := readUsage(ctx, d.server)
	sleep(ctx, 20*time.Second)
	fmt.Println("While idle:", readUsage(ctx, d.server).since(before))

	d.results.clearTimes()
	d.forEachLearner(ctx, rampUp, func(number int) {
		began := time.Now()
		conn, err := learners[number].connect(ctx, labs[number%len(labs)])
		if err == nil {
			_, err = openPage(ctx, conn)
		}
		d.results.addTime(time.Since(began), "wake a page")
		if err != nil {
			d.results.addError(err)
		}
	})
}
