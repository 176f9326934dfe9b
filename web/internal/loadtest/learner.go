package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"oplab/internal/lesson/play"
)

// learner is one simulated person. It acts at a steady rate, however slowly the clusters run.
type learner struct {
	browser
	results *results
	random  *rand.Rand
	// ticks says when the learner may act next.
	ticks <-chan time.Time
	// page is nil while the learner has no page open.
	page *page
	step *play.Step
	// fast is true while the learner has set the highest speed.
	fast    bool
	visited map[*play.Lesson]bool
}

func newLearner(d *driver, number int) *learner {
	return &learner{
		browser: newBrowser(d.server.site, number),
		results: d.results,
		random:  rand.New(rand.NewPCG(1, uint64(number))),
		ticks:   time.Tick(d.interval),
		visited: map[*play.Lesson]bool{},
	}
}

// keepPlaying plays from random starts until ctx ends. It continues after an error, as a person would.
func (l *learner) keepPlaying(ctx context.Context, starts []start) {
	defer l.closePage()
	for ctx.Err() == nil {
		from := starts[l.random.IntN(len(starts))]
		if err := l.playFrom(ctx, from); err != nil && ctx.Err() == nil {
			l.results.addError(err)
		}
		l.waitForTick(ctx)
	}
}

// playFrom opens a step and solves it. It continues through the lesson while the steps are of the same kind as the
// first: all with a terminal, or all without one.
func (l *learner) playFrom(ctx context.Context, from start) error {
	if err := l.open(ctx, from); err != nil {
		return err
	}
	if err := l.prepare(ctx, from); err != nil {
		return err
	}
	steps := from.lesson.Steps
	for next := from.step + 1; ; next++ {
		for _, m := range solutionOf(l.step) {
			if err := l.act(ctx, m); err != nil {
				return err
			}
		}
		if next == len(steps) || (steps[next].Lab == nil) != (l.step.Lab == nil) {
			return nil
		}
		if err := l.act(ctx, message{Intent: play.Intent{Do: play.Continue}}); err != nil {
			return err
		}
		l.step = steps[next]
	}
}

// prepare undoes an earlier visit to the lesson, and follows the start's log in a second terminal.
// Its messages are not timed.
func (l *learner) prepare(ctx context.Context, at start) error {
	var messages []message
	if l.visited[at.lesson] {
		messages = append(messages,
			message{Intent: play.Intent{Do: play.Replay}},
			message{Intent: play.Intent{Do: play.Open, Item: l.step.ID.Value}},
			setSpeed("1"),
		)
	}
	l.visited[at.lesson] = true
	l.fast = false
	if at.log != "" {
		messages = append(messages, openTerminal(), typeLine(2, "kubectl logs -f "+at.log))
	}
	return l.page.post(ctx, messages...)
}

func (l *learner) waitForTick(ctx context.Context) {
	select {
	case <-l.ticks:
	case <-ctx.Done():
	}
}

// open closes the learner's page, and opens another one.
func (l *learner) open(ctx context.Context, at start) error {
	l.closePage()
	began := time.Now()
	conn, err := l.dial(ctx, at)
	if err != nil {
		return err
	}
	if l.page, err = openPage(ctx, conn); err != nil {
		return err
	}
	l.step = at.lesson.Steps[at.step]
	l.results.addTime(time.Since(began), "open a page and its socket", allActions)
	return nil
}

func (l *learner) closePage() {
	if l.page != nil {
		_ = l.page.conn.CloseNow()
		l.page = nil
	}
}

// act sends a message at the learner's next tick. While their last line is still running, the learner uses each tick
// to change the speed instead, so that the rate of actions stays the same.
func (l *learner) act(ctx context.Context, m message) error {
	for {
		l.waitForTick(ctx)
		if !l.page.running.Load() {
			return l.send(ctx, m)
		}
		l.fast = !l.fast
		speed := "1"
		if l.fast {
			speed = "4"
		}
		if err := l.send(ctx, setSpeed(speed)); err != nil {
			return err
		}
	}
}

// send sends a message now, and records how long the server took to answer.
func (l *learner) send(ctx context.Context, m message) error {
	began := time.Now()
	row := m.Do
	m.Step = l.step.ID.Value
	if m.Terminals != nil {
		row = "type a line"
		recordEnd := func() { l.results.addTime(time.Since(began), "type a line, until it ends") }
		l.page.onPrompt.Store(&recordEnd)
	}
	if err := l.page.roundTrip(ctx, m); err != nil {
		return fmt.Errorf("%s in %s: %w", row, m.Step, err)
	}
	l.results.addTime(time.Since(began), row, allActions)
	return nil
}
