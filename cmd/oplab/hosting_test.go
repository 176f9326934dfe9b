package main

import (
	"context"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/spf13/pflag"
	"k8s.io/client-go/util/keyutil"

	"oplab/internal/testutil/pgtest"
)

func TestEveryFlagHasAVariableOfItsOwn(t *testing.T) {
	seen := map[string]bool{}
	for _, cmd := range newCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			variable := regexp.MustCompile(`\$OPLAB_[A-Z_]+`).FindString(flag.Usage)
			if variable == "" || seen[variable] {
				t.Errorf("%s --%s has %q", cmd.Name(), flag.Name, variable)
			}
			seen[variable] = true
		})
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	for variable, want := range map[string]string{"OPLAB_IDLE": "OPLAB_IDLE", "OPLAB_KIOSK": "OPLAB_KIOSK takes true or false", "OPLAB_LOG_LEVEL": "debug, info, warn or error"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "soon")
			cmd := newCommand()
			cmd.SetArgs([]string{})
			if err := cmd.ExecuteContext(t.Context()); !strings.Contains(err.Error(), want) {
				t.Errorf("it said %q", err)
			}
		})
	}
}

func TestVersion(t *testing.T) {
	for _, args := range [][]string{{"--version"}, {"serve", "--version"}} {
		cmd, output := newCommand(), &strings.Builder{}
		cmd.SetArgs(args)
		cmd.SetOut(output)
		if succeed(t, cmd.ExecuteContext(t.Context())); !regexp.MustCompile(`^oplab version \S+, built with go`).MatchString(output.String()) {
			t.Errorf("%s printed %q", args, output)
		}
	}
}

func TestTheGreetingGivesThePublicAddress(t *testing.T) {
	server := start(t, nil, "--data", t.TempDir(), "--url", "https://example.com/lab")
	server.logs("Others reach it at https://example.com/lab/")
	server.logs("open https://example.com/lab/teach")
}

func TestTLSMetricsAndAStopThatSaves(t *testing.T) {
	data, dir, keys := t.TempDir(), t.TempDir(), t.TempDir()
	saveLesson(t, dir, ownLesson)
	borrowed := httptest.NewTLSServer(nil)
	borrowed.Close()
	key, err := keyutil.MarshalPrivateKeyToPEM(borrowed.TLS.Certificates[0].PrivateKey)
	succeed(t, err)
	both := filepath.Join(keys, "both.pem")
	succeed(t, os.WriteFile(both, append(key, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw})...), 0o600))
	t.Setenv("OPLAB_LOG_FORMAT", "json")
	jar, _ := cookiejar.New(nil)
	begin := func() running {
		server := start(t, jar, "--data", data, "--lessons", dir, "--tls-cert", both, "--tls-key", both, "--metrics-addr", "127.0.0.1:0")
		server.client.Transport = borrowed.Client().Transport
		return server
	}

	server := begin()
	metrics := server
	metrics.site = strings.TrimPrefix(server.logs("Metrics are at "), "Metrics are at ")
	server.shows("metrics", "There is no page")
	server.shows("lessons/mine/two", "The second")
	server.enter("kubectl create configmap b", "b created")
	metrics.shows("", "oplab_sockets 1")
	succeed(t, server.Process.Signal(syscall.SIGTERM))
	server.logs(`"msg":"stopping`)
	succeed(t, server.Wait())
	begin().enter("kubectl get configmaps -o name", "configmap/b")
}

const voteLesson = ownLesson + `  - id: three
    phase: predict
    title: The third
    text: T
    predict:
      run: kubectl get configmap b
      options:
        - {id: there, say: It is, right: true, check: "found('configmap/b')", feedback: So it is.}
        - {id: gone, say: It is not, check: "!found('configmap/b')", feedback: It is.}
`

func (r running) as(jar http.CookieJar) running {
	r.client = &http.Client{Jar: jar}
	return r
}

func (r running) post(path, form string) (to, body string) {
	r.t.Helper()
	values, _ := url.ParseQuery(form)
	response, err := r.client.PostForm(r.site+path, values)
	succeed(r.t, err)
	page, _ := io.ReadAll(response.Body)
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		r.t.Fatalf("%s: %s\n%s", path, response.Status, page)
	}
	return response.Request.URL.Path[1:], string(page)
}

// hears sends any messages on a new socket, and waits for some text.
func (r running) hears(path, want string, messages ...any) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, r.site+path, &websocket.DialOptions{HTTPClient: r.client}) //nolint:bodyclose // Dial owns the body.
	succeed(r.t, err)
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	for _, message := range messages {
		succeed(r.t, wsjson.Write(ctx, conn, message))
	}
	for heard := ""; !strings.Contains(heard, want); {
		_, message, err := conn.Read(ctx)
		if heard += string(message); err != nil {
			r.t.Fatalf("waiting for %q: %v\n%s", want, err, heard)
		}
	}
}

func TestEveryoneGoesOnAtAnotherReplica(t *testing.T) {
	for name, signal := range map[string]os.Signal{"killed": os.Kill, "stopped": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			saveLesson(t, dir, voteLesson)
			flags := []string{"--data", pgtest.New(t), "--lessons", dir, "--teacher-key", "k"}
			var teacher, solo, ada, ben http.CookieJar
			for _, jar := range []*http.CookieJar{&teacher, &solo, &ada, &ben} {
				*jar, _ = cookiejar.New(nil)
			}
			doomed := start(t, nil, flags...)
			console, page := doomed.as(teacher).post("teach", "key=k&lesson=mine")
			code := regexp.MustCompile(`id="class-code">([^<]+)`).FindStringSubmatch(page)[1]
			survivor := start(t, nil, flags...)
			vote := func(at running, option string) {
				at.shows("lessons/mine/three", "The third")
				at.hears("live/mine/three", "fragments", map[string]string{"do": "choose", "step": "three", "item": option})
			}

			doomed.as(solo).shows("lessons/mine/two", "The second")
			survivor.as(solo).enter("echo kept > notes.txt; kubectl create configmap b", "Step done")
			survivor.as(ada).post("join", "nickname=Ada&code="+code)
			doomed.as(ben).post("join", "nickname=Ben&code="+code)
			survivor.as(teacher).post(console, "do=hold&step=mine/three")
			vote(survivor.as(ada), "there")
			survivor.as(teacher).hears(console+"/projector/live", "1 of ")
			time.Sleep(time.Second) // The time that it takes a person to reach for the plug.
			succeed(t, doomed.Process.Signal(signal))
			_ = doomed.Wait()

			survivor.as(solo).shows("finished/mine", "2 steps left")
			survivor.as(solo).enter(`echo "$(cat notes.txt)-$(kubectl get configmap b -o name)"`, "kept-configmap/b")
			survivor.as(ada).hears("live/mine/three", "fragments")
			vote(survivor.as(ben), "gone")
			survivor.as(teacher).hears(console+"/projector/live", "2 of 2 have voted")
		})
	}
}

func TestTheManifestsApplyAndSetOnlyRealVariables(t *testing.T) {
	manifests, err := os.ReadFile("../../deploy/kubernetes.yaml")
	succeed(t, err)
	for _, variable := range regexp.MustCompile(`OPLAB_\w+`).FindAllString(string(manifests), -1) {
		if !strings.Contains(newCommand().Flags().FlagUsages(), "$"+variable+"]") {
			t.Errorf("no flag reads %s", variable)
		}
	}
	cmd, output := newCommand(), &strings.Builder{}
	cmd.SetArgs([]string{"sh", "--files", "../../deploy", "-c", "kubectl apply -f kubernetes.yaml"})
	cmd.SetOut(output)
	cmd.SetErr(output)
	if err := cmd.ExecuteContext(t.Context()); err != nil || strings.Count(output.String(), " created\n") != 4 {
		t.Errorf("it printed %s(error: %v)", output, err)
	}
}
