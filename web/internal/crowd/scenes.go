package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"oplab/internal/lesson/play"
)

const (
	// arrival is how long the learners take to come in. The time after it is measured.
	arrival = time.Minute
	// idleAfter is the server's --idle in the scene "return".
	idleAfter = 30 * time.Second
)

type crowd struct {
	settings
	server *server
	course *play.Course
	places places
	tally  *tally
}

var scenes = map[string]func(*crowd, context.Context){"play": (*crowd).play, "rush": (*crowd).rush, "return": (*crowd).comeBack}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// each runs a function for every learner, spread over a time, and waits for them all.
func (c *crowd) each(ctx context.Context, over time.Duration, do func(number int)) {
	var all sync.WaitGroup
	for number := range c.learners {
		all.Go(func() {
			pause(ctx, over*time.Duration(number)/time.Duration(c.learners))
			do(number)
		})
	}
	all.Wait()
}

func (c *crowd) play(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if c.pest != "" {
		go c.pester(ctx)
	}
	go func() {
		defer cancel()
		pause(ctx, arrival)
		c.tally.restart()
		for last, left := c.server.usage(ctx), c.duration; left > 0 && ctx.Err() == nil; left -= time.Minute {
			pause(ctx, min(left, time.Minute))
			now := c.server.usage(ctx)
			fmt.Println(now.since(last))
			last = now
		}
	}()
	c.each(ctx, arrival, func(number int) {
		l := c.newLearner(number)
		l.keepPlaying(ctx, c.places.forLearner(number))
	})
}

// rush has everyone open the course's last lab within a second. Its cluster is among the fullest.
func (c *crowd) rush(ctx context.Context) {
	began := time.Now()
	c.each(ctx, time.Second, func(number int) {
		if err := c.newLearner(number).open(ctx, c.places.labs[len(c.places.labs)-1]); err != nil {
			c.tally.fail(err)
		}
	})
	fmt.Printf("All were ready %v after the first set out.\n", time.Since(began).Round(time.Millisecond))
}

// comeBack has everyone open a lab and leave the page open. Once the server has put them away, they return.
func (c *crowd) comeBack(ctx context.Context) {
	labs := c.places.labs
	learners := make([]*learner, c.learners)
	c.each(ctx, arrival, func(number int) {
		learners[number] = c.newLearner(number)
		if err := learners[number].open(ctx, labs[number%len(labs)]); err != nil {
			c.tally.fail(err)
		}
	})
	pause(ctx, 2*idleAfter)
	before := c.server.usage(ctx)
	pause(ctx, 20*time.Second)
	fmt.Println("While idle:", c.server.usage(ctx).since(before))
	c.tally.restart()
	c.each(ctx, arrival, func(number int) {
		began := time.Now()
		conn, err := learners[number].connect(ctx, labs[number%len(labs)])
		if err == nil {
			_, err = follow(ctx, conn)
		}
		if c.tally.time(time.Since(began), "wake a page"); err != nil {
			c.tally.fail(err)
		}
	})
}
