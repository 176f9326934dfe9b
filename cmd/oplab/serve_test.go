package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const ownLesson = `title: Mine
steps:
  - {id: one, phase: problem, title: The first, text: T}
  - {id: two, phase: try, title: The second, text: T, lab: {}, solution: kubectl create configmap b, goals: [{say: S, check: "found('configmap/b')"}]}
`

// TestMain lets a test run the program as a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("OPLAB_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saveLesson(t *testing.T, dir, text string) {
	succeed(t, os.MkdirAll(filepath.Join(dir, "mine"), 0o755))
	succeed(t, os.WriteFile(filepath.Join(dir, "mine", "lesson.yaml"), []byte(text), 0o644))
}

// running is a server's process, and one visitor.
type running struct {
	*exec.Cmd
	t      *testing.T
	site   string
	log    *bufio.Scanner
	client *http.Client
}

func start(t *testing.T, jar http.CookieJar, args ...string) running {
	cmd := exec.CommandContext(t.Context(), os.Args[0], append(args, "--addr", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), "OPLAB_TEST_MAIN=1")
	output, err := cmd.StdoutPipe()
	succeed(t, err)
	cmd.Stderr = cmd.Stdout
	succeed(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	r := running{Cmd: cmd, t: t, log: bufio.NewScanner(output), client: &http.Client{Jar: jar}}
	r.site = strings.TrimPrefix(r.logs("Operator Lab is at "), "Operator Lab is at ")
	return r
}

func (r running) logs(text string) string {
	for r.log.Scan() {
		if strings.Contains(r.log.Text(), text) {
			return r.log.Text()
		}
	}
	r.t.Fatalf("it never logged %q", text)
	return ""
}

func (r running) shows(path, want string) {
	r.t.Helper()
	response, err := r.client.Get(r.site + path)
	succeed(r.t, err)
	page, _ := io.ReadAll(response.Body)
	if _ = response.Body.Close(); !strings.Contains(string(page), want) {
		r.t.Errorf("%s lacks %q", path, want)
	}
}

// enter types a line in the lab, and waits for some output.
func (r running) enter(line, want string) {
	r.t.Helper()
	r.hears("live/mine/two", want, map[string]any{"desk": map[string]any{"do": "enter", "terminal": 1, "text": line}})
}

func TestALabSurvivesKill9(t *testing.T) {
	data, dir := t.TempDir(), t.TempDir()
	saveLesson(t, dir, ownLesson)
	jar, _ := cookiejar.New(nil)
	server := start(t, jar, "--data", data, "--lessons", dir)
	server.shows("lessons/mine", "The first")
	server.shows("lessons/mine/two", "The second")
	server.enter("echo kept > notes.txt; kubectl create deployment web --image=nginx --replicas=2", "web created")
	time.Sleep(time.Second) // The time that it takes a person to reach for the plug.
	succeed(t, server.Process.Kill())

	server = start(t, jar, "--data", data, "--lessons", dir)
	server.shows("lessons/mine", "The second")
	server.shows("finished/mine", "1 step left")
	server.enter(`kubectl rollout status deployment/web && echo "$(cat notes.txt)-$(kubectl get pods -o name | wc -l)"`, "kept-2")
}

func TestAServerThatOthersReachTakesATeacherKey(t *testing.T) {
	create := func(server running, key string) int {
		response, err := server.client.PostForm(server.site+"teach", url.Values{"lesson": {"tour"}, "key": {key}})
		succeed(t, err)
		succeed(t, response.Body.Close())
		return response.StatusCode
	}
	check := func(server running, key string) {
		t.Helper()
		if without, with := create(server, ""), create(server, key); with != http.StatusOK || (without == http.StatusOK) != (key == "") {
			t.Errorf("with the key %q it answers %d, and without it %d", key, with, without)
		}
		succeed(t, server.Process.Kill())
	}
	jar, _ := cookiejar.New(nil)
	check(start(t, jar, "--data", t.TempDir()), "")
	server := start(t, jar, "--data", t.TempDir(), "--url", "https://lab.example")
	_, printed, _ := strings.Cut(server.logs("To teach a class"), "give the key ")
	check(server, printed)
	t.Setenv("OPLAB_TEACHER_KEY", "from the environment")
	check(start(t, jar, "--data", t.TempDir()), "from the environment")
	check(start(t, jar, "--data", t.TempDir(), "--teacher-key", "from a flag"), "from a flag")
}

func TestServingFlagsSayWhatIsWrong(t *testing.T) {
	for flags, want := range map[string]string{
		"--kiosk-idle=5s":                        "need --kiosk",
		"--kiosk|--teacher-key=k":                "holds no classes",
		"--kiosk|--kiosk-idle=0s":                "takes a time",
		"--kiosk|--kiosk-lessons=tour, nowhere":  `no lesson called "nowhere"`,
		"--embed-origins=":                       "at least one site",
		"--embed-origins=docs.example":           "write a scheme and a host",
		"--embed-origins=https://a.example; b *": "cannot be an embed origin",
		"--url=https://lab.example/a?b":          "any plain path",
		"--url=lab.example":                      "write a scheme",
		"--trusted-proxies=10.0.0.0/8, nginx":    `"nginx" is neither`,
		"--tls-cert=a.pem":                       "need each other",
		"--tls-cert=a.pem|--tls-key=b.pem":       "open a.pem",
		"--log-format=xml":                       "text or json",
		"--max-learners=0":                       "from 1 up",
		"--idle=1ms":                             "a second or more",
		"--peer-addr=:7946":                      "needs --data postgres",
		"--metrics-addr=9090":                    "--metrics-addr HOST:PORT",
	} {
		cmd := newCommand()
		cmd.SetArgs(append(strings.Split(flags, "|"), "--addr=127.0.0.1:0", "--data="+t.TempDir()))
		cmd.SetErr(io.Discard)
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", flags, err, want)
		}
	}
}

func TestLessonsReloadOnSave(t *testing.T) {
	dir := t.TempDir()
	saveLesson(t, dir, ownLesson)
	server := start(t, nil, "--data", t.TempDir(), "--lessons", dir)
	saveLesson(t, dir, strings.Replace(ownLesson, "title: The first", "titel: Broken", 1))
	server.logs(`lesson.yaml:3: unknown key "titel"`)
	server.shows("lessons/mine/one", "The first")
	saveLesson(t, dir, strings.Replace(ownLesson, "The first", "Mended", 1))
	server.logs("Reloaded")
	server.shows("lessons/mine/one", "Mended")
}

func TestCheckExitsWithOneOnAFailure(t *testing.T) {
	for text, want := range map[string]string{
		ownLesson: "ok   mine (2 steps)",
		strings.Replace(ownLesson, "configmap b", "configmap c", 1): "lesson.yaml:4: two: the solution does not finish",
	} {
		dir, output := t.TempDir(), &strings.Builder{}
		saveLesson(t, dir, text)
		cmd := newCommand()
		cmd.SetArgs([]string{"check", dir})
		cmd.SetOut(output)
		cmd.SetErr(output)
		if err := cmd.ExecuteContext(t.Context()); (err == nil) != (text == ownLesson) || !strings.Contains(output.String(), want) {
			t.Errorf("got %v and %s, want %s", err, output, want)
		}
	}
}
