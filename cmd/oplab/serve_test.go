package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"
)

const ownLesson = `title: Mine
steps:
  - {id: one, phase: problem, title: The first, text: T}
  - {id: two, phase: try, title: The second, text: T, lab: {}, ` +
	`solution: kubectl create configmap b, goals: [{say: S, check: "found('configmap/b')"}]}
`

func TestALabSurvivesKill9(t *testing.T) {
	skipIfShort(t)
	data := t.TempDir()
	dir := t.TempDir()
	saveLesson(t, dir, ownLesson)
	jar, _ := cookiejar.New(nil)
	server := startServer(t, jar, "--data", data, "--lessons", dir)
	server.checkPage("lessons/mine", "The first")
	server.checkPage("lessons/mine/two", "The second")
	server.enter("echo kept > notes.txt; kubectl create deployment web --image=nginx --replicas=2", "web created")
	time.Sleep(saveDeadline)
	must(t, server.Process.Kill())

	server = startServer(t, jar, "--data", data, "--lessons", dir)
	server.checkPage("lessons/mine", "The second")
	server.checkPage("finished/mine", "1 step left")
	server.enter(`kubectl rollout status deployment/web && `+
		`echo "$(cat notes.txt)-$(kubectl get pods -o name | wc -l)"`, "kept-2")
}

func TestAServerThatOthersReachTakesATeacherKey(t *testing.T) {
	skipIfShort(t)
	create := func(server serverProcess, key string) int {
		response, err := server.client.PostForm(server.site+"teach", url.Values{"lesson": {"tour"}, "key": {key}})
		must(t, err)
		must(t, response.Body.Close())
		return response.StatusCode
	}
	check := func(server serverProcess, key string) {
		t.Helper()
		without := create(server, "")
		with := create(server, key)
		if with != http.StatusOK || (without == http.StatusOK) != (key == "") {
			t.Errorf("with the key %q it answers %d, and without it %d", key, with, without)
		}
		must(t, server.Process.Kill())
	}
	jar, _ := cookiejar.New(nil)
	check(startServer(t, jar, "--data", t.TempDir()), "")
	server := startServer(t, jar, "--data", t.TempDir(), "--url", "https://lab.example")
	_, printed, _ := strings.Cut(server.waitForLog("To teach a class"), "give the key ")
	check(server, printed)
	t.Setenv("OPLAB_TEACHER_KEY", "from the environment")
	check(startServer(t, jar, "--data", t.TempDir()), "from the environment")
	check(startServer(t, jar, "--data", t.TempDir(), "--teacher-key", "from a flag"), "from a flag")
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
	server := startServer(t, nil, "--data", t.TempDir(), "--lessons", dir)
	saveLesson(t, dir, strings.Replace(ownLesson, "title: The first", "titel: Broken", 1))
	server.waitForLog(`lesson.yaml:3: unknown key "titel"`)
	server.checkPage("lessons/mine/one", "The first")
	saveLesson(t, dir, strings.Replace(ownLesson, "The first", "Mended", 1))
	server.waitForLog("Reloaded")
	server.checkPage("lessons/mine/one", "Mended")
}

func TestCheckExitsWithOneOnAFailure(t *testing.T) {
	for text, want := range map[string]string{
		ownLesson: "ok   mine (2 steps)",
		strings.Replace(ownLesson, "configmap b", "configmap c", 1): "lesson.yaml:4: two: the solution does not finish",
	} {
		dir := t.TempDir()
		output := &strings.Builder{}
		saveLesson(t, dir, text)
		cmd := newCommand()
		cmd.SetArgs([]string{"check", dir})
		cmd.SetOut(output)
		cmd.SetErr(output)
		err := cmd.ExecuteContext(t.Context())
		if (err == nil) != (text == ownLesson) || !strings.Contains(output.String(), want) {
			t.Errorf("got %v and %s, want %s", err, output, want)
		}
	}
}
