package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// saveDeadline is the time within which the server must have saved a change. A test that kills the server sleeps for
// exactly this long, because waiting for the save would let a slow save pass.
const saveDeadline = time.Second

// TestMain lets a test run the program as a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("OPLAB_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

// skipIfShort skips a test that starts several servers, or that has to wait for real time to pass.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test takes several seconds")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saveLesson(t *testing.T, dir, text string) {
	must(t, os.MkdirAll(filepath.Join(dir, "mine"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "mine", "lesson.yaml"), []byte(text), 0o644))
}

// serverProcess is a running server, with an HTTP client for one visitor.
type serverProcess struct {
	*exec.Cmd
	t      *testing.T
	site   string
	log    *bufio.Scanner
	client *http.Client
}

func startServer(t *testing.T, jar http.CookieJar, args ...string) serverProcess {
	cmd := exec.CommandContext(t.Context(), os.Args[0], append(args, "--addr", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), "OPLAB_TEST_MAIN=1")
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	r := serverProcess{Cmd: cmd, t: t, log: bufio.NewScanner(output), client: &http.Client{Jar: jar}}
	r.site = strings.TrimPrefix(r.waitForLog("Operator Lab is at "), "Operator Lab is at ")
	return r
}

func (r serverProcess) waitForLog(text string) string {
	for r.log.Scan() {
		if strings.Contains(r.log.Text(), text) {
			return r.log.Text()
		}
	}
	r.t.Fatalf("it never logged %q", text)
	return ""
}

func (r serverProcess) checkPage(path, want string) {
	r.t.Helper()
	response, err := r.client.Get(r.site + path)
	must(r.t, err)
	page, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if !strings.Contains(string(page), want) {
		r.t.Errorf("%s lacks %q", path, want)
	}
}

// enter types a line in the lab, and waits for some output.
func (r serverProcess) enter(line, want string) {
	r.t.Helper()
	r.waitForMessage("live/mine/two",
		want, map[string]any{"terminals": map[string]any{"do": "enter", "terminal": 1, "text": line}})
}

// as returns the same server for the visitor who has the given cookies.
func (r serverProcess) as(jar http.CookieJar) serverProcess {
	r.client = &http.Client{Jar: jar}
	return r
}

func (r serverProcess) post(path, form string) (to, body string) {
	r.t.Helper()
	values, _ := url.ParseQuery(form)
	response, err := r.client.PostForm(r.site+path, values)
	must(r.t, err)
	page, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		r.t.Fatalf("%s: %s\n%s", path, response.Status, page)
	}
	return response.Request.URL.Path[1:], string(page)
}

// waitForMessage opens a new socket, sends the messages, and waits until it receives some text.
func (r serverProcess) waitForMessage(path, want string, messages ...any) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	options := &websocket.DialOptions{HTTPClient: r.client}
	conn, _, err := websocket.Dial(ctx, r.site+path, options) //nolint:bodyclose // Dial owns the body.
	must(r.t, err)
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	for _, message := range messages {
		must(r.t, wsjson.Write(ctx, conn, message))
	}
	for received := ""; !strings.Contains(received, want); {
		_, message, err := conn.Read(ctx)
		received += string(message)
		if err != nil {
			r.t.Fatalf("waiting for %q: %v\n%s", want, err, received)
		}
	}
}

// discardLog reads the server's log in the background, so that the server never blocks on writing it.
func (r serverProcess) discardLog() serverProcess {
	go func() {
		for r.log.Scan() {
		}
	}()
	return r
}
