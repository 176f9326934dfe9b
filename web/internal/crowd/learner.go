package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/desk"
	"oplab/web/internal/live"
)

// learner acts at a steady rate, whatever the server does.
type learner struct {
	*crowd
	browser
	chance *rand.Rand
	turns  <-chan time.Time
	page   *page
	step   *play.Step
	fast   bool
	been   map[*play.Lesson]bool
}

func (c *crowd) newLearner(number int) *learner {
	return &learner{crowd: c, browser: newBrowser(c.server.site, number), chance: rand.New(rand.NewPCG(1, uint64(number))), turns: time.Tick(c.every), been: map[*play.Lesson]bool{}}
}

// keepPlaying goes on after an error, as a person would.
func (l *learner) keepPlaying(ctx context.Context, places []place) {
	defer l.leave()
	for ctx.Err() == nil {
		if err := l.playFrom(ctx, places); err != nil && ctx.Err() == nil {
			l.tally.fail(err)
		}
		l.wait(ctx)
	}
}

func (l *learner) wait(ctx context.Context) {
	select {
	case <-l.turns:
	case <-ctx.Done():
	}
}

func (l *learner) leave() {
	if l.page != nil {
		_ = l.page.conn.CloseNow()
		l.page = nil
	}
}

func (l *learner) open(ctx context.Context, at place) error {
	l.leave()
	began := time.Now()
	conn, err := l.dial(ctx, at)
	if err != nil {
		return err
	}
	if l.page, err = follow(ctx, conn); err == nil {
		l.step = at.lesson.Steps[at.step]
		l.tally.time(time.Since(began), "open a page and its socket", allActions)
	}
	return err
}

// act waits for the learner's next turn. While their line still runs, they spend each on changing the speed.
func (l *learner) act(ctx context.Context, m message) error {
	for l.wait(ctx); l.page.running.Load(); l.wait(ctx) {
		next := "4"
		if l.fast = !l.fast; !l.fast {
			next = "1"
		}
		if err := l.send(ctx, message{Intent: speed(next)}); err != nil {
			return err
		}
	}
	return l.send(ctx, m)
}

func (l *learner) send(ctx context.Context, m message) error {
	began, row := time.Now(), m.Do
	if m.Step = l.step.ID.Value; m.Desk != nil {
		row = "type a line"
		l.page.prompted.Store(new(func() { l.tally.time(time.Since(began), "type a line, until it ends") }))
	}
	if err := l.page.act(ctx, m); err != nil {
		return fmt.Errorf("%s in %s: %w", row, m.Step, err)
	}
	l.tally.time(time.Since(began), row, allActions)
	return nil
}

// playFrom opens one of some steps, and plays on from it for as long as the lesson's steps are of the same kind.
func (l *learner) playFrom(ctx context.Context, places []place) error {
	from := places[l.chance.IntN(len(places))]
	if err := l.open(ctx, from); err != nil {
		return err
	}
	if err := l.page.post(ctx, l.preparations(from)...); err != nil {
		return err
	}
	for at := from.step + 1; ; at++ {
		for _, move := range movesOf(l.step) {
			if err := l.act(ctx, move); err != nil {
				return err
			}
		}
		if at == len(from.lesson.Steps) || (from.lesson.Steps[at].Lab == nil) != (l.step.Lab == nil) {
			return nil
		}
		if err := l.act(ctx, message{Intent: play.Intent{Do: play.Continue}}); err != nil {
			return err
		}
		l.step = from.lesson.Steps[at]
	}
}

// preparations are no actions of their own. They undo an earlier visit, and start following a log in another terminal.
func (l *learner) preparations(at place) (messages []message) {
	if l.fast = false; l.been[at.lesson] {
		for _, intent := range []play.Intent{{Do: play.Replay}, {Do: play.Open, Item: l.step.ID.Value}, speed("1")} {
			messages = append(messages, message{Intent: intent})
		}
	}
	if l.been[at.lesson] = true; at.log != "" {
		messages = append(messages, message{Desk: &desk.Intent{Do: "open", Terminal: 1}}, typed(2, "kubectl logs -f "+at.log))
	}
	return messages
}

func speed(name string) play.Intent { return play.Intent{Do: live.Speed, Item: name} }
