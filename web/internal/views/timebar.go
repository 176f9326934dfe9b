package views

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oplab/internal/observe"
)

// maxMarks is how many of the latest happenings the time bar has room for.
const maxMarks = 11

var speeds = []string{"0.5", "1", "4"}

func speedLabel(speed string) string { return strings.Replace(speed, "0.5", "½", 1) + "×" }

func nextSpeed(speed string) string { return speeds[(slices.Index(speeds, speed)+1)%len(speeds)] }

func marks(p Page) []observe.Entry { return p.Board.History[max(0, len(p.Board.History)-maxMarks):] }

// elapsed is the cluster's time since the journal began.
func elapsed(p Page, entry observe.Entry) string {
	seconds := int(entry.At.Sub(p.Cluster.Since).Seconds())
	return fmt.Sprintf("%02d:%02d", seconds/60, seconds%60)
}

var verb = regexp.MustCompile(`\bkubectl ([a-z][a-z-]*)`)

// verbOf returns "delete" for "kubectl delete pod x".
func verbOf(command string) string {
	if found := verb.FindStringSubmatch(command); found != nil {
		return found[1]
	}
	first, _, _ := strings.Cut(command, " ")
	return first
}
