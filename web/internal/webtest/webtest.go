// Package webtest has the helpers that the tests of web and web/e2e share: a server, a [Visitor] who keeps cookies,
// a [Socket] that acts as a live page does, and a [Teacher]. A helper that meets an error fails the test.
package webtest

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	"k8s.io/klog/v2"

	"oplab/internal/limits/heapfloor"
	"oplab/web/internal/controls"
)

// Timeout is how long a test waits for something that should happen. It is long, because the machine may be busy.
const Timeout = time.Minute

// TopSpeed names a speed of the cluster's clock that only tests have.
const TopSpeed = "200"

// Main runs a package's tests, and fails if they leave a goroutine running.
func Main(m *testing.M) {
	heapfloor.Reserve()
	klog.SetLogger(logr.Discard())
	controls.Speeds[TopSpeed] = 200
	// Highlighting a lesson's YAML starts this clock, which stops by itself a moment later.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var iconSprite = regexp.MustCompile(`(?s)<svg class="sprite".*?</svg>`)

// Has checks that a text contains each of some parts. A part that starts with "!" must be absent instead.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, want := range parts {
		part, absent := strings.CutPrefix(want, "!")
		if strings.Contains(text, part) == absent {
			t.Errorf("want %q in:\n%s", want, iconSprite.ReplaceAllString(text, ""))
		}
	}
}

// Find returns the last group of a pattern's first match, or the whole match if the pattern has no group.
// It ends the test if nothing matches.
func Find(t testing.TB, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s in:\n%s", pattern, text)
	}
	return match[len(match)-1]
}

// Eventually waits until a condition is true.
func Eventually(t testing.TB, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(Timeout)
	for !condition() {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Missing skips a test that lacks a tool. In CI, where every tool should be installed, it fails the test.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
