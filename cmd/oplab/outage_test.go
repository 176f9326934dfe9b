package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"oplab/internal/testutil/pgtest"
)

var outages = flag.Int("outages", 1, "how many times the test of outages stops PostgreSQL")

// busyLearner keeps one socket open, and repeatedly adds to a file and to the learner's cluster.
type busyLearner struct {
	socketAt, pagesAt serverProcess
	// done counts the commands that the terminal has reported as finished.
	done int
}

func (l *busyLearner) work(stop <-chan struct{}) error {
	ctx := l.socketAt.t.Context()
	options := &websocket.DialOptions{HTTPClient: l.socketAt.client}
	address := l.socketAt.site + "live/mine/two"
	conn, _, err := websocket.Dial(ctx, address, options) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	for {
		if err := l.runCommand(ctx, conn); err != nil {
			return fmt.Errorf("command %d: %w", l.done+1, err)
		}
		if err := l.loadMap(); err != nil {
			return err
		}
		select {
		case <-stop:
			return nil
		case <-time.After(500 * time.Millisecond):
		}
	}
}

func (l *busyLearner) runCommand(ctx context.Context, conn *websocket.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	n := l.done + 1
	line := fmt.Sprintf("echo %d >> log.txt && kubectl create configmap n-%d && echo done-$((%d))-", n, n, n)
	enter := map[string]any{"do": "enter", "terminal": 1, "text": line}
	err := wsjson.Write(ctx, conn, map[string]any{"terminals": enter})
	var output string
	for atPrompt := false; err == nil && !atPrompt; {
		var update struct {
			Terminals struct {
				Terminals []struct{ Text, Prompt string }
			}
		}
		err = wsjson.Read(ctx, conn, &update)
		if len(update.Terminals.Terminals) > 0 {
			terminal := update.Terminals.Terminals[0]
			output += terminal.Text
			atPrompt = terminal.Prompt != "" && strings.Contains(output, fmt.Sprintf("done-%d-", n))
		}
	}
	if err != nil {
		return fmt.Errorf("%w, after %q", err, output)
	}
	l.done = n
	return nil
}

func (l *busyLearner) loadMap() error {
	response, err := l.pagesAt.client.Get(l.pagesAt.site)
	if err != nil {
		return err
	}
	page, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the map gave %s: %s", response.Status, page[max(0, len(page)-500):])
	}
	return nil
}

func TestOutagesOfPostgreSQLLoseNothing(t *testing.T) {
	dir := t.TempDir()
	database := pgtest.NewServer(t)
	saveLesson(t, dir, ownLesson)
	flags := []string{"--data", database.URL, "--lessons", dir, "--teacher-key", "k"}
	replicas := []serverProcess{startServer(t, nil, flags...).discardLog(), startServer(t, nil, flags...).discardLog()}

	// For half of the learners, the socket is forwarded to their holder. For the other half, the pages are.
	learners := make([]*busyLearner, 4)
	stop := make(chan struct{})
	var working sync.WaitGroup
	for i := range learners {
		jar, _ := cookiejar.New(nil)
		replicas[i/2].as(jar).checkPage("lessons/mine/two", "The second")
		learners[i] = &busyLearner{socketAt: replicas[i%2].as(jar), pagesAt: replicas[1-i%2].as(jar)}
		learners[i].pagesAt.enter("echo $((6*7))", "42")
	}
	for i, l := range learners {
		working.Go(func() {
			if err := l.work(stop); err != nil {
				t.Errorf("learner %d: %v", i, err)
			}
		})
	}
	// These sleeps are the scenario: how long the database is up and down while the learners keep working.
	for i := range *outages {
		time.Sleep(time.Duration(1+i%4*2) * time.Second) // Some outages follow each other closely.
		database.Stop([]string{"immediate", "fast"}[i%2])
		time.Sleep(8 * time.Second) // This is longer than a lease.
		database.Start()
	}
	time.Sleep(2 * time.Second) // In this time the replicas see each other's old heartbeats.
	close(stop)
	working.Wait()

	for _, r := range replicas {
		must(t, r.Process.Signal(syscall.SIGTERM))
		must(t, r.Wait())
	}
	fresh := startServer(t, nil, flags...).discardLog()
	for i, l := range learners {
		t.Logf("learner %d finished %d commands", i, l.done)
		const count = `echo "kept-$(cat log.txt | wc -l)-$(kubectl get configmaps -o name | grep -c /n-)-"`
		fresh.as(l.socketAt.client.Jar).enter(count, fmt.Sprintf("kept-%d-%d-", l.done, l.done))
	}
}
