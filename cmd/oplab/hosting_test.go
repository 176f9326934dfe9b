package main

import (
	"encoding/pem"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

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
	for variable, want := range map[string]string{
		"OPLAB_IDLE":      "OPLAB_IDLE",
		"OPLAB_KIOSK":     "OPLAB_KIOSK takes true or false",
		"OPLAB_LOG_LEVEL": "debug, info, warn or error",
	} {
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
		cmd := newCommand()
		output := &strings.Builder{}
		cmd.SetArgs(args)
		cmd.SetOut(output)
		must(t, cmd.ExecuteContext(t.Context()))
		if !regexp.MustCompile(`^oplab version \S+, built with go`).MatchString(output.String()) {
			t.Errorf("%s printed %q", args, output)
		}
	}
}

func TestTheGreetingGivesThePublicAddress(t *testing.T) {
	server := startServer(t, nil, "--data", t.TempDir(), "--url", "https://example.com/lab")
	server.waitForLog("Others reach it at https://example.com/lab/")
	server.waitForLog("open https://example.com/lab/teach")
}

func TestTLSMetricsAndAStopThatSaves(t *testing.T) {
	data := t.TempDir()
	dir := t.TempDir()
	keys := t.TempDir()
	saveLesson(t, dir, ownLesson)
	certSource := httptest.NewTLSServer(nil)
	certSource.Close()
	key, err := keyutil.MarshalPrivateKeyToPEM(certSource.TLS.Certificates[0].PrivateKey)
	must(t, err)
	both := filepath.Join(keys, "both.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certSource.Certificate().Raw})
	must(t, os.WriteFile(both, append(key, certificate...), 0o600))
	t.Setenv("OPLAB_LOG_FORMAT", "json")
	jar, _ := cookiejar.New(nil)
	begin := func() serverProcess {
		server := startServer(t, jar, "--data", data, "--lessons", dir,
			"--tls-cert", both, "--tls-key", both, "--metrics-addr", "127.0.0.1:0")
		server.client.Transport = certSource.Client().Transport
		return server
	}

	server := begin()
	metrics := server
	metrics.site = strings.TrimPrefix(server.waitForLog("Metrics are at "), "Metrics are at ")
	server.checkPage("metrics", "There is no page")
	server.checkPage("lessons/mine/two", "The second")
	server.enter("kubectl create configmap b", "b created")
	metrics.checkPage("", "oplab_sockets 1")
	must(t, server.Process.Signal(syscall.SIGTERM))
	server.waitForLog(`"msg":"stopping`)
	must(t, server.Wait())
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

func TestEveryoneContinuesAtAnotherReplica(t *testing.T) {
	for name, signal := range map[string]os.Signal{"killed": os.Kill, "stopped": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			saveLesson(t, dir, voteLesson)
			flags := []string{"--data", pgtest.New(t), "--lessons", dir, "--teacher-key", "k"}
			var teacher, solo, ada, ben http.CookieJar
			for _, jar := range []*http.CookieJar{&teacher, &solo, &ada, &ben} {
				*jar, _ = cookiejar.New(nil)
			}
			first := startServer(t, nil, flags...)
			console, page := first.as(teacher).post("teach", "key=k&lesson=mine")
			code := regexp.MustCompile(`id="class-code">([^<]+)`).FindStringSubmatch(page)[1]
			survivor := startServer(t, nil, flags...)
			vote := func(at serverProcess, option string) {
				at.checkPage("lessons/mine/three", "The third")
				choice := map[string]string{"do": "choose", "step": "three", "item": option}
				at.waitForMessage("live/mine/three", "fragments", choice)
			}

			first.as(solo).checkPage("lessons/mine/two", "The second")
			survivor.as(solo).enter("echo kept > notes.txt; kubectl create configmap b", "Step done")
			survivor.as(ada).post("join", "nickname=Ada&code="+code)
			first.as(ben).post("join", "nickname=Ben&code="+code)
			survivor.as(teacher).post(console, "do=hold&step=mine/three")
			vote(survivor.as(ada), "there")
			survivor.as(teacher).waitForMessage(console+"/projector/live", "1 of ")
			time.Sleep(saveDeadline)
			must(t, first.Process.Signal(signal))
			_ = first.Wait()

			survivor.as(solo).checkPage("finished/mine", "2 steps left")
			survivor.as(solo).enter(`echo "$(cat notes.txt)-$(kubectl get configmap b -o name)"`, "kept-configmap/b")
			survivor.as(ada).waitForMessage("live/mine/three", "fragments")
			vote(survivor.as(ben), "gone")
			survivor.as(teacher).waitForMessage(console+"/projector/live", "2 of 2 have voted")
		})
	}
}

func TestTheManifestsApplyAndSetOnlyRealVariables(t *testing.T) {
	manifests, err := os.ReadFile("../../deploy/kubernetes.yaml")
	must(t, err)
	for _, variable := range regexp.MustCompile(`OPLAB_\w+`).FindAllString(string(manifests), -1) {
		if !strings.Contains(newCommand().Flags().FlagUsages(), "$"+variable+"]") {
			t.Errorf("no flag reads %s", variable)
		}
	}
	cmd := newCommand()
	output := &strings.Builder{}
	cmd.SetArgs([]string{"sh", "--files", "../../deploy", "-c", "kubectl apply -f kubernetes.yaml"})
	cmd.SetOut(output)
	cmd.SetErr(output)
	if err := cmd.ExecuteContext(t.Context()); err != nil || strings.Count(output.String(), " created\n") != 4 {
		t.Errorf("it printed %s(error: %v)", output, err)
	}
}
