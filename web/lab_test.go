package web

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/web/internal/controls"
	"oplab/web/internal/handlers/lab"
	"oplab/web/internal/terminals"
	"oplab/web/internal/webtest"
)

func TestCommonErrorsGetOneLineOfHelp(t *testing.T) {
	t.Parallel()
	s := webtest.Visit(t, newServer(t)).OpenPlayground()
	const cnpg = "https://oplab.example/cloudnative-pg/"
	for _, c := range []struct{ line, want string }{
		{"kubectl apply -f snack.yaml", "This cluster has no kind Snack in example.com/v1."},
		{"kubectl get snacks", "No kind here goes by the name snacks."},
		{"kubectl get pods --as=ada", "No role lets ada list pods."},
		{`printf 'kind: Pod\nmetadata:\n\tname: a\n' | kubectl apply -f -`, "Look for a tab on line 3"},
		{"kubectl apply -f snack-crd.yaml; kubectl get pods; kubectl frobnicate", ""},
		{"sed s/portions/size/ snack.yaml | kubectl apply -f -", "This kind has no field spec.size."},
		{"sed s/portions/size/ snack.yaml | kubectl apply --server-side -f -", "This kind has no field spec.size."},
		{
			"kubectl apply -f " + cnpg + "crds.yaml -f " + cnpg + "operator.yaml; " +
				"kubectl apply -f " + cnpg + "sample.yaml",
			"The API server must ask mcluster.cnpg.io",
		},
	} {
		output := s.Enter(c.line)
		_, help, _ := strings.Cut(output, "\n│ Help: ")
		isOneLine := !strings.Contains(strings.TrimSpace(help), "\n")
		if !strings.HasPrefix(help, c.want) || (c.want == "") != (help == "") || !isOneLine {
			t.Errorf("%s printed:\n%s", c.line, output)
		}
	}
}

func TestThePlaygroundsCommandsWork(t *testing.T) {
	if testing.Short() {
		t.Skip("it installs every operator in real time")
	}
	t.Parallel()
	v := webtest.Visit(t, newServer(t))
	s := v.OpenPlayground()
	// At a higher speed, an operator can start before kubectl has created its webhooks.
	s.Send(controls.Speed, "4")
	commands := regexp.MustCompile(`aria-label="Run ([^"]*)"`).FindAllStringSubmatch(v.Get("/playground").Text, -1)
	for _, command := range commands {
		for line := range strings.SplitSeq(html.UnescapeString(command[1]), "\n") {
			if output := s.Enter(line + "; echo status=$?"); !strings.Contains(output, "status=0") {
				t.Errorf("%s printed:\n%s", line, output)
			}
		}
	}
	if page := v.Get("/playground").Text; len(commands) == 0 || !strings.Contains(page, "pretzel") {
		t.Errorf("%d commands left no snack on the board", len(commands))
	}
}

func TestOnlyItsLearnerCanReachALab(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newServer(t))
	ada, ben := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	const file = "/workspace/" + play.PlaygroundID + "/file?path="
	if got := ada.Get(file + "snack.yaml"); got.StatusCode != http.StatusGone {
		t.Errorf("a stranger got %s", got.Status)
	}
	s := ada.OpenPlayground()
	s.Enter("secret=kept; echo '<script>' > page.html; kubectl create configmap hers")
	has(t, ben.OpenPlayground().Enter("echo $secret; ls; kubectl get configmaps"), "!kept", "!page.html", "!hers")
	must(t, s.CloseNow())
	output := ada.OpenPlayground().Enter("echo $secret; kubectl get configmap hers -o name")
	if output != "kept\nconfigmap/hers\n\n" {
		t.Errorf("after a dropped connection: %q", output)
	}
	got := ada.Get(file + "page.html")
	if got.Text != "<script>\n" || got.Header.Get("Content-Disposition") != "attachment; filename=page.html" {
		t.Errorf("the download is %q, with %v", got.Text, got.Header)
	}

	for _, c := range []struct {
		got  webtest.Response
		code int
		want string
	}{
		{ben.Get(file + "page.html"), 404, "No such file"},
		{ada.Get(file + "../../../etc/passwd"), 404, "No such file"},
		{ada.Request("PUT", file+"/etc/new", "x"), 422, "Permission denied"},
		{ada.Request("PUT", file, "x"), 422, "Is a directory"},
		{ada.Request("PUT", file+"page.html", "x"), 409, "has changed"},
		{ada.Request("PUT", file+"new", "x", "Origin", "https://other.example"), 403, "cross-origin"},
		{
			ada.Request("PUT", file+"new", strings.Repeat("x", memfs.MaxBytes)),
			422, "the limit is 500 files and 16 MiB",
		},
		{
			ada.Get("/workspace/" + play.PlaygroundID + "/schemas?apiVersion=../api/v1/secrets"),
			400, "not an apiVersion",
		},
	} {
		if c.got.StatusCode != c.code || !strings.Contains(c.got.Text, c.want) {
			t.Errorf("%s %s: %s %q", c.got.Request.Method, c.got.Request.URL, c.got.Status, c.got.Text)
		}
	}
}

func TestAStepDecidesWhatTheLabOffers(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	v.Get("/lessons/kite-lab/no-terminal-yet")
	s := v.Connect("kite-lab", "no-terminal-yet")
	s.Start("ls")
	s.Await(terminals.ErrNoLab.Error())

	for step, code := range map[string]int{"kite-unaided": http.StatusForbidden, "teach-the-kite": http.StatusOK} {
		policy := v.Get("/lessons/kite-lab/" + step).Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'self';") || strings.Contains(policy, "script-src") {
			t.Errorf("the policy is %q", policy)
		}
		schemas := v.Get("/workspace/kite-lab/schemas?apiVersion=v1")
		check := v.Request(http.MethodPost, "/workspace/kite-lab/check", "kind: Pod")
		for _, got := range []webtest.Response{schemas, check} {
			if got.StatusCode != code {
				t.Errorf("%s, %s: %s", step, got.Request.URL, got.Status)
			}
		}
		if output := s.Enter("echo * " + step); output != "crd.yaml kite.yaml "+step+"\n\n" {
			t.Errorf("the home holds %q", output)
		}
	}
}

func TestALabsFilesAreSentCompressed(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newServer(t))
	bundlePath := regexp.MustCompile(`"(/static/[^"]+/bundles/[^"]+\.js)"`)
	bundles := bundlePath.FindAllStringSubmatch(v.Get("/playground").Text, -1)
	for _, bundle := range bundles {
		got := v.Get(bundle[1], "Accept-Encoding", "gzip")
		if got.Header.Get("Content-Encoding") != "gzip" || len(got.Text) > 200_000 {
			t.Errorf("%s: %d bytes, %v", bundle[1], len(got.Text), got.Header)
		}
	}
	if len(bundles) != 2 {
		t.Errorf("the page names %d bundles", len(bundles))
	}
}

func TestAFilesVersionIsTheSameInEveryProcess(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	v.Get("/playground")
	if got := v.SaveFile(play.PlaygroundID, "empty", "").Header.Get(lab.VersionHeader); got != "3mzsru4d4ty1l" {
		t.Errorf("the version is %s", got)
	}
}
