package session

import (
	"fmt"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
)

const (
	// maxMissedTickTime is how long a late tick may spend on the ticks that have come due since.
	maxMissedTickTime = 10 * time.Millisecond
	// maxBeat is longer than any pause that a run asks for in order to show something.
	// A longer wait is for the cluster's clock.
	maxBeat = 2 * time.Second
)

// clock ties a run's virtual time to real time. The session's lock guards it.
type clock struct {
	run    play.Run
	speed  string
	paused bool
	// stepping runs a paused cluster until its next decision has been shown.
	stepping bool
	// caughtUp is when the cluster's time last caught up with real time.
	caughtUp time.Time

	timer *time.Timer
	// due is when the timer fires.
	due time.Time
}

func (c *clock) setPaused(paused bool) { c.paused, c.stepping = paused, false }

func (c *clock) step() { c.paused, c.stepping = true, true }

func (c *clock) setSpeed(speed string) error {
	if controls.Speeds[speed] == 0 {
		return fmt.Errorf("There is no speed called %.20q.", speed)
	}
	c.speed = speed
	c.stopTimer()
	return nil
}

// passed returns how much of the cluster's time corresponds to the real time from caughtUp until now.
func (c *clock) passed(now time.Time) time.Duration {
	return time.Duration(float64(now.Sub(c.caughtUp)) * controls.Speeds[c.speed])
}

func (c *clock) catchUp(running bool) {
	now := time.Now()
	if running {
		c.run.Idle(c.passed(now))
	}
	c.caughtUp = now
}

// next is the run's Next, in real time.
func (c *clock) next() (wait time.Duration, due bool) {
	wait, due = c.run.Next()
	return time.Duration(float64(wait) / controls.Speeds[c.speed]), due
}

// untilNextTick returns how long to wait for the next tick. If no tick is due, it returns false and ends any stepping.
func (c *clock) untilNextTick() (wait time.Duration, due bool) {
	wait, due = c.next()
	c.stepping = c.stepping && due
	if c.stepping {
		wait = min(wait, time.Second)
	}
	return wait, due
}

// setTimer keeps a timer that fires sooner, so that a stream of intents cannot hold the cluster still.
func (c *clock) setTimer(wait time.Duration, fire func(due time.Time)) {
	due := time.Now().Add(wait)
	if c.timer != nil && !due.Before(c.due) {
		return
	}
	c.stopTimer()
	c.due = due
	c.timer = time.AfterFunc(wait, func() { fire(due) })
}

func (c *clock) stopTimer() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
}

// timerFired clears the timer that was set for due. It reports false if that timer fired while it was being stopped.
func (c *clock) timerFired(due time.Time) bool {
	if c.timer == nil || !due.Equal(c.due) {
		return false
	}
	c.timer = nil
	return true
}

// tooEarly reports whether the timer was set for something that is no longer due, such as the work of a cluster that
// Undo has replaced. A tick goes to whatever is next, and that could be months away.
func (c *clock) tooEarly() bool {
	wait, due := c.run.Next()
	return due && !c.stepping && wait-c.passed(time.Now()) > maxBeat
}

func (c *clock) tick() {
	c.caughtUp = time.Now()
	if c.run.Tick() {
		c.stepping = false
	}
}

// playMissedTicks follows a tick that was meant for an earlier time, and plays what has come due since then.
// A busy server therefore shows fewer frames, and not a slower cluster.
func (c *clock) playMissedTicks(meantFor time.Time) {
	late := c.caughtUp.Sub(meantFor)
	for !c.paused && time.Since(c.caughtUp) < maxMissedTickTime {
		wait, due := c.next()
		late -= wait
		if !due || late < 0 {
			return
		}
		c.run.Tick()
	}
}
