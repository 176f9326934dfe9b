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

const (
	// maxMarked is the most stops for which the time bar draws every mark.
	maxMarked = 40
	// maxLabelled is the most stops for which the time bar labels its marks.
	maxLabelled = 16
)

var speeds = []string{"0.5", "1", "4"}

func speedLabel(speed string) string { return strings.Replace(speed, "0.5", "½", 1) + "×" }

func nextSpeed(speed string) string { return speeds[(slices.Index(speeds, speed)+1)%len(speeds)] }

// lastStop returns the index of the stop that stands for the present.
func (p Page) lastStop() int { return max(0, len(p.Timeline.Stops)-1) }

// stopPosition returns a stop's distance from the start of the time bar, as a percentage.
func (p Page) stopPosition(stop int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(stop)/float64(max(1, p.lastStop())))
}

// showsMark reports whether a stop gets a mark. A bar with many stops has no marks for controllers' ordinary actions.
func (p Page) showsMark(stop play.Stop) bool {
	return len(p.Timeline.Stops) <= maxMarked || stop.Entry != nil && stop.Entry.Kind != observe.Acted
}

// sliderValue returns the position of the slider. With fewer than two stops, the slider is at its right end.
func (p Page) sliderValue() int {
	if p.lastStop() == 0 {
		return p.Timeline.At + 1
	}
	return p.Timeline.At
}

// sliderValueText returns the slider's value in words, for a screen reader.
func (p Page) sliderValueText() string {
	if !p.Timeline.InPast() {
		return "Now"
	}
	stop := p.Timeline.Stops[p.Timeline.At]
	at := p.elapsed(stop.At)
	switch entry := stop.Entry; {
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

// elapsed returns a time of the cluster as the minutes and seconds since its journal began.
func (p Page) elapsed(at time.Time) string {
	seconds := int(at.Sub(p.Cluster.Since).Seconds())
	if seconds < 0 {
		return "before"
	}
	return fmt.Sprintf("%02d:%02d", seconds/60, seconds%60)
}

var kubectlVerb = regexp.MustCompile(`\bkubectl:? ([a-z][a-z-]*)`)

// verbOf returns "delete" for "kubectl delete pod x". For any other program, it returns the command's first word.
func verbOf(command string) string {
	if found := kubectlVerb.FindStringSubmatch(command); found != nil {
		return found[1]
	}
	first, _, _ := strings.Cut(command, " ")
	return first
}
