package web

import (
	"context"
	"html"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket/wsjson"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/lessons"
	"oplab/web/internal/desk"
)

var labCourse = sync.OnceValues(func() (*lessons.Course, error) { return lessons.Load(os.DirFS("testdata/course")) })

func newLabServer(t *testing.T) *Server {
	c, err := labCourse()
	must(t, err)
	return serverOf(t, c, "")
}

func (v visitor) inPlayground() socket {
	v.get("/playground")
	return v.connectTo(play.PlaygroundID, "play")
}

// start runs a line in the first terminal, and does not wait for it.
func (s socket) start(text string) {
	must(s.t, wsjson.Write(s.t.Context(), s.Conn, message{Desk: &desk.Intent{Do: "enter", Terminal: 1, Text: text, Columns: 500}}))
}

var sequences = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// enter runs a line in the first terminal, and returns what that shows from the line's echo until the next prompt.
func (s socket) enter(line string) string {
	s.t.Helper()
	s.start(line)
	return s.awaitOutput("$ " + line + "\n")
}

// awaitOutput returns what the first terminal shows from a text until the next prompt.
func (s socket) awaitOutput(text string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	for shown := ""; ; {
		var next update
		if err := wsjson.Read(ctx, s.Conn, &next); err != nil {
			s.t.Fatalf("waiting for %q, it printed %q, and then: %v", text, shown, err)
		}
		if next.Desk == nil {
			continue
		}
		shown += next.Desk.Terminals[0].Text
		_, output, found := strings.Cut(sequences.ReplaceAllString(shown, ""), text)
		if found && next.Desk.Terminals[0].Prompt != "" {
			return output
		}
	}
}

func TestCommonErrorsGetOneLineOfHelp(t *testing.T) {
	s := newVisitor(t, listen(t, newServer(t))).inPlayground()
	const cnpg = "https://oplab.example/cloudnative-pg/"
	for _, c := range []struct{ line, want string }{
		{"kubectl apply -f snack.yaml", "This cluster has no kind Snack in example.com/v1."},
		{"kubectl get snacks", "No kind here goes by the name snacks."},
		{"kubectl get pods --as=ada", "No role lets ada list pods."},
		{`printf 'kind: Pod\nmetadata:\n\tname: a\n' | kubectl apply -f -`, "Look for a tab on line 3"},
		{"kubectl apply -f snack-crd.yaml; kubectl get pods; kubectl frobnicate", ""},
		{"sed s/portions/size/ snack.yaml | kubectl apply -f -", "This kind has no field spec.size."},
		{"sed s/portions/size/ snack.yaml | kubectl apply --server-side -f -", "This kind has no field spec.size."},
		{"kubectl apply -f " + cnpg + "crds.yaml -f " + cnpg + "operator.yaml; kubectl apply -f " + cnpg + "sample.yaml", "The API server must ask mcluster.cnpg.io"},
	} {
		output := s.enter(c.line)
		_, help, _ := strings.Cut(output, "\n│ Help: ")
		if !strings.HasPrefix(help, c.want) || (c.want == "") != (help == "") || strings.Contains(strings.TrimSpace(help), "\n") {
			t.Errorf("%s printed:\n%s", c.line, output)
		}
	}
}

func TestThePlaygroundsCommandsWork(t *testing.T) {
	v := newVisitor(t, listen(t, newServer(t)))
	s := v.inPlayground()
	s.send("speed", "4")
	commands := regexp.MustCompile(`aria-label="Run ([^"]*)"`).FindAllStringSubmatch(v.get("/playground").body, -1)
	for _, command := range commands {
		for line := range strings.SplitSeq(html.UnescapeString(command[1]), "\n") {
			if output := s.enter(line + "; echo status=$?"); !strings.Contains(output, "status=0") {
				t.Errorf("%s printed:\n%s", line, output)
			}
		}
	}
	if page := v.get("/playground").body; len(commands) == 0 || !strings.Contains(page, "pretzel") {
		t.Errorf("%d commands left no snack on the board", len(commands))
	}
}

func TestADeskIsItsLearnersAlone(t *testing.T) {
	site := listen(t, newServer(t))
	ada, ben := newVisitor(t, site), newVisitor(t, site)
	const file = "/desk/" + play.PlaygroundID + "/file?path="
	if got := ada.get(file + "snack.yaml"); got.StatusCode != http.StatusGone {
		t.Errorf("a stranger got %s", got.Status)
	}
	s := ada.inPlayground()
	s.enter("secret=kept; echo '<script>' > page.html; kubectl create configmap hers")
	if output := ben.inPlayground().enter("echo $secret; ls; kubectl get configmaps"); strings.Contains(output, "kept") ||
		strings.Contains(output, "page.html") || strings.Contains(output, "hers") {
		t.Errorf("another learner sees:\n%s", output)
	}
	must(t, s.CloseNow())
	if output := ada.inPlayground().enter("echo $secret; kubectl get configmap hers -o name"); output != "kept\nconfigmap/hers\n\n" {
		t.Errorf("after a dropped connection: %q", output)
	}
	if got := ada.get(file + "page.html"); got.body != "<script>\n" || got.Header.Get("Content-Disposition") != "attachment; filename=page.html" {
		t.Errorf("the download is %q, with %v", got.body, got.Header)
	}

	for _, c := range []struct {
		got  reply
		code int
		want string
	}{
		{ben.get(file + "page.html"), 404, "No such file"},
		{ada.get(file + "../../../etc/passwd"), 404, "No such file"},
		{ada.request("PUT", file+"/etc/new", "x"), 422, "Permission denied"},
		{ada.request("PUT", file, "x"), 422, "Is a directory"},
		{ada.request("PUT", file+"page.html", "x"), 409, "has changed"},
		{ada.request("PUT", file+"new", "x", "Origin", "https://other.example"), 403, "cross-origin"},
		{ada.request("PUT", file+"new", strings.Repeat("x", memfs.MaxBytes)), 422, "the limit is 500 files and 16 MiB"},
		{ada.get("/desk/" + play.PlaygroundID + "/schemas?apiVersion=../api/v1/secrets"), 400, "not an apiVersion"},
	} {
		if c.got.StatusCode != c.code || !strings.Contains(c.got.body, c.want) {
			t.Errorf("%s %s: %s %q", c.got.Request.Method, c.got.Request.URL, c.got.Status, c.got.body)
		}
	}
}

func TestAStepDecidesWhatTheDeskOffers(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	v.get("/lessons/kite-lab/no-terminal-yet")
	s := v.connectTo("kite-lab", "no-terminal-yet")
	s.start("ls")
	s.await(desk.ErrNoLab.Error())

	for step, code := range map[string]int{"kite-unaided": http.StatusForbidden, "teach-the-kite": http.StatusOK} {
		policy := v.get("/lessons/kite-lab/" + step).Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'self';") || strings.Contains(policy, "script-src") {
			t.Errorf("the policy is %q", policy)
		}
		for _, got := range []reply{v.get("/desk/kite-lab/schemas?apiVersion=v1"), v.request("POST", "/desk/kite-lab/check", "kind: Pod")} {
			if got.StatusCode != code {
				t.Errorf("%s, %s: %s", step, got.Request.URL, got.Status)
			}
		}
		if output := s.enter("echo * " + step); output != "crd.yaml kite.yaml "+step+"\n\n" {
			t.Errorf("the home holds %q", output)
		}
	}
}

func TestALabsFilesAreSentCompressed(t *testing.T) {
	v := newVisitor(t, listen(t, newServer(t)))
	bundles := regexp.MustCompile(`"(/static/[^"]+/bundles/[^"]+\.js)"`).FindAllStringSubmatch(v.get("/playground").body, -1)
	for _, bundle := range bundles {
		if got := v.get(bundle[1], "Accept-Encoding", "gzip"); got.Header.Get("Content-Encoding") != "gzip" || len(got.body) > 200_000 {
			t.Errorf("%s: %d bytes, %v", bundle[1], len(got.body), got.Header)
		}
	}
	if len(bundles) != 2 {
		t.Errorf("the page names %d bundles", len(bundles))
	}
}
