package views

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// The time bar draws each mark in full while it has at most so many stops, and labels them while it has at most so many.
const maxMarked, maxLabelled = 40, 16

var speeds = []string{"0.5", "1", "4"}

func speedLabel(speed string) string { return strings.Replace(speed, "0.5", "½", 1) + "×" }

func nextSpeed(speed string) string { return speeds[(slices.Index(speeds, speed)+1)%len(speeds)] }

// lastStop is the present's place on the time bar.
func (p Page) lastStop() int { return max(0, len(p.Timeline.Stops)-1) }

// along returns how far along the time bar a stop is.
func (p Page) along(stop int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(stop)/float64(max(1, p.lastStop())))
}

// marked leaves the routine stops out of a crowded bar.
func (p Page) marked(stop play.Stop) bool {
	return len(p.Timeline.Stops) <= maxMarked || stop.Entry != nil && stop.Entry.Kind != observe.Acted
}

// spokenStop is the slider's value in words.
func (p Page) spokenStop() string {
	if !p.Timeline.InPast() {
		return "Now"
	}
	stop := p.Timeline.Stops[p.Timeline.At]
	switch at, entry := p.elapsed(stop.At), stop.Entry; {
	case entry == nil:
		return at
	case entry.Kind == observe.Action:
		return at + ", you ran " + entry.Text
	case entry.Kind == observe.Problem:
		return at + ", " + entry.Actor + " " + entry.Text
	default:
		return at + ", " + entry.Actor + " " + entry.Decision.Did
	}
}

// elapsed is the cluster's time since the journal began.
func (p Page) elapsed(at time.Time) string {
	seconds := int(at.Sub(p.Cluster.Since).Seconds())
	if seconds < 0 {
		return "before"
	}
	return fmt.Sprintf("%02d:%02d", seconds/60, seconds%60)
}

var verb = regexp.MustCompile(`\bkubectl:? ([a-z][a-z-]*)`)

// verbOf returns "delete" for "kubectl delete pod x".
func verbOf(command string) string {
	if found := verb.FindStringSubmatch(command); found != nil {
		return found[1]
	}
	first, _, _ := strings.Cut(command, " ")
	return first
}
