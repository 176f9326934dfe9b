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

// discardLog keeps a server that logs a lot from waiting for the test to read it.
func (r running) discardLog() running {
	go func() {
		for r.log.Scan() {
		}
	}()
	return r
}

// busyLearner keeps one socket open, and adds to a file and to their cluster, again and again.
type busyLearner struct {
	socketAt, pagesAt running
	// done counts the commands that the terminal has reported as finished.
	done int
}

func (l *busyLearner) work(stop <-chan struct{}) error {
	ctx := l.socketAt.t.Context()
	options := &websocket.DialOptions{HTTPClient: l.socketAt.client}
	conn, _, err := websocket.Dial(ctx, l.socketAt.site+"live/mine/two", options) //nolint:bodyclose // Dial owns the body.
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
	err := wsjson.Write(ctx, conn, map[string]any{"desk": map[string]any{"do": "enter", "terminal": 1, "text": line}})
	var output string
	for atPrompt := false; err == nil && !atPrompt; {
		var update struct {
			Desk struct {
				Terminals []struct{ Text, Prompt string }
			}
		}
		if err = wsjson.Read(ctx, conn, &update); len(update.Desk.Terminals) > 0 {
			terminal := update.Desk.Terminals[0]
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
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		return fmt.Errorf("the map gave %s: %s", response.Status, page[max(0, len(page)-500):])
	}
	return nil
}

func TestOutagesOfPostgreSQLLoseNothing(t *testing.T) {
	dir, database := t.TempDir(), pgtest.NewServer(t)
	saveLesson(t, dir, ownLesson)
	flags := []string{"--data", database.URL, "--lessons", dir, "--teacher-key", "k"}
	replicas := []running{start(t, nil, flags...).discardLog(), start(t, nil, flags...).discardLog()}

	// Half of the sockets are forwarded to the learner's holder, and so are the other half's pages.
	learners := make([]*busyLearner, 4)
	stop := make(chan struct{})
	var working sync.WaitGroup
	for i := range learners {
		jar, _ := cookiejar.New(nil)
		replicas[i/2].as(jar).shows("lessons/mine/two", "The second")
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
	for i := range *outages {
		time.Sleep(time.Duration(1+i%4*2) * time.Second) // Some outages follow each other closely.
		database.Stop([]string{"immediate", "fast"}[i%2])
		time.Sleep(8 * time.Second)
		database.Start()
	}
	time.Sleep(2 * time.Second) // The replicas find each other's old heartbeats.
	close(stop)
	working.Wait()

	for _, r := range replicas {
		succeed(t, r.Process.Signal(syscall.SIGTERM))
		succeed(t, r.Wait())
	}
	fresh := start(t, nil, flags...).discardLog()
	for i, l := range learners {
		t.Logf("learner %d finished %d commands", i, l.done)
		const count = `echo "kept-$(cat log.txt | wc -l)-$(kubectl get configmaps -o name | grep -c /n-)-"`
		fresh.as(l.socketAt.client.Jar).enter(count, fmt.Sprintf("kept-%d-%d-", l.done, l.done))
	}
}
