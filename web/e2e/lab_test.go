package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestWriteACRDCompleteItsNameAndFollowAWatch(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newLabApp(t)) + "/lessons/kite-lab"))
	b.click("#pause")
	b.waitForText(".live", "Paused")
	if b.hasLoaded("xterm.js") || b.hasLoaded("codemirror.js") {
		t.Error("a bundle loaded before the lab")
	}
	b.click("#next")
	b.waitForText(".cm-content", "Write the CRD here")
	b.click(".command button")
	b.waitForOutput(`error: the server doesn't have a resource type "kites" │ Help: No kind here`)

	// The editor indents after Enter, so the test types only what a person would type.
	const out = kb.Backspace
	b.click(".cm-content")
	b.ctrl('a')
	b.key("apiVersion: apiextensions.k8s.io/v1\rkind: CustomRes")
	b.waitForText(".cm-tooltip-autocomplete [aria-selected]", "CustomResourceDefinition")
	b.click(".cm-tooltip-autocomplete [aria-selected]")
	b.key("\rmetadata:\rname: kites.example.com\r" + out + "spec:\rgroup: example.com\rscope: Namespaced\r" +
		"names:\rkind: Kite\rplural: kites\rshortName: [kt]\r" + out +
		"versions:\r- name: v1\rserved: true\rstorage: true\rschema:\r" +
		"openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}")
	b.waitForText("#finding", `Line 11: unknown field "spec.names.shortName"`)
	b.audit("problem")
	b.click("#finding")
	b.key(strings.Repeat(kb.ArrowLeft, len(": [kt]")))
	b.ctrl(' ') // This makes sure that the list of fields is open while the field's name is corrected.
	b.waitForText(".cm-tooltip-autocomplete", "shortNames")
	b.key("s")
	b.waitForText("#finding", "would accept")
	b.click("#apply")
	b.waitForOutput("$ kubectl apply -f crd.yaml " +
		"customresourcedefinition.apiextensions.k8s.io/kites.example.com created")
	b.waitForText(".kind.learned", "Kite")
	b.waitForCount("#goals .met", 1)

	b.click("#new-terminal")
	b.waitForText(`#terminal-tabs [aria-pressed="true"]`, "Terminal 2")
	b.waitForPrompt("$ ")
	b.key("kubectl get kt" + kb.Tab)
	b.waitForLine("kubectl get kt ")
	b.key(kb.Enter)
	b.waitForOutput("No resources found")
	b.run("kubectl get pods -w")
	b.click("#terminal-tabs button")
	b.waitForText("#terminal-tabs", "kubectl get pods -w")
	b.run("kubectl apply -f kite.yaml && kubectl run flyer --image=nginx")
	b.waitForText("#feedback", "nothing flies it")
	b.audit("done")
	b.click(`#terminal-tabs [data-key="2"] button`)
	b.waitForOutput("flyer 1/1 Running")

	b.do(chromedp.Reload())
	b.waitForOutput("$ kubectl get pods -w NAME READY")
	b.waitForText(".cm-content", "apiextensions.k8s.io/v1")
	b.click(frontConsole)
	b.ctrl('c')
	b.waitForPrompt("$ ")

	b.click("#next")
	b.waitForText("#title", "Now with no help")
	b.click(frontConsole)
	b.run("clear; kubectl get toads; kubectl get kt -o name")
	b.waitForOutput(`resource type "toads" kite.example.com/mine`)
	b.waitForPrompt("$ ")
	if strings.Contains(b.text(frontConsole+" .xterm-rows"), "Help") {
		t.Error("the help is still on")
	}
	b.waitForCount("#finding[hidden]", 1)
}

func TestALessonWithNoTerminalLoadsNeitherBundle(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/tour/self-heal"))
	b.click("#pause")
	b.waitForText(".live", "Paused")
	if !b.hasLoaded("/js/main.js") || b.hasLoaded("/bundles/") || b.hasLoaded("/lab") {
		t.Errorf("it loaded %s", evaluate[[]string](b, "performance.getEntriesByType('resource').map(r => r.name)"))
	}
}

func TestTheKeysOfTheTerminal(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	b.waitForCount(frontLine+`[placeholder^="Type a command"]`, 1)
	b.run("echo one $((6*7))")
	b.waitForOutput("one 42")
	b.waitForCount(frontLine+`[placeholder=""]`, 1)
	b.run("for n in a b; do")
	b.waitForPrompt("> ")
	b.key("echo item-$n; done" + kb.Enter)
	b.waitForOutput("item-a item-b")
	b.waitForPrompt("$ ")
	b.key(kb.ArrowUp)
	b.waitForLine("for n in a b; do\necho item-$n; done")
	b.key(kb.ArrowUp)
	b.waitForLine("echo one $((6*7))")
	b.ctrl('a')
	b.ctrl('k')
	b.key("x ")
	b.ctrl('y')
	b.waitForLine("x echo one $((6*7))")
	b.ctrl('c')
	b.waitForOutput("x echo one $((6*7))^C")

	// After so much output, the server sends the whole screen again. The history of commands must survive that.
	b.run("seq 200000")
	b.waitForOutput("199999 200000")
	b.waitForPrompt("$ ")
	b.ctrl('r')
	b.key("6*")
	b.waitForText(".choices", "echo one")
	b.key(kb.End + "0" + kb.Enter)
	b.waitForOutput("one 420")

	b.waitForPrompt("$ ")
	b.insert("cat > pasted <<EOF\nfirst $((1+1))\nEOF\ncat pasted\n")
	b.key(kb.Enter)
	b.waitForOutput("first 2")
	b.run("cat <<'EOF' | tr a-z A-Z")
	b.waitForPrompt("> ")
	b.key("$quoted" + kb.Enter + "EOF" + kb.Enter)
	b.waitForOutput("$QUOTED")
	b.run("cat > typed")
	b.key("by hand" + kb.Enter)
	b.ctrl('d')
	b.run("tr a-z A-Z < typed")
	b.waitForOutput("BY HAND")
	b.waitForText(`[role="log"]`, "BY HAND")

	b.waitForPrompt("$ ")
	b.key("kubectl get " + kb.Tab)
	b.waitForText(".choices", "statefulsets")
	b.waitFor(`(list => list.scrollHeight <= list.clientHeight)(document.querySelector(".choices"))`)
	b.ctrl('u')
	b.key("cat sna" + kb.Tab)
	b.waitForCount(".choices button", 2)
	b.click(".choices button:last-of-type")
	b.waitForLine("cat snack.yaml ")
	b.click("#new-terminal")
	b.waitForCount("#terminal-tabs .workspace-tab", 2)
	b.run("exit")
	b.waitForCount("#terminal-tabs .workspace-tab", 1)
	b.waitForPrompt("$ ")
	b.key(kb.Escape + kb.Tab)
	b.waitFor("document.activeElement.id === 'board-area'")
}

func TestFollowTheLogOfALoopAndInterruptIt(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	b.run("kubectl run clock --image=busybox -- sh -c 'while true; do date; sleep 1; done' && " +
		"kubectl wait --for=condition=Ready pod/clock")
	b.waitForOutput("condition met")
	b.run("clear; kubectl logs -f --tail=0 clock")
	// The log starts empty, so each of these lines has been streamed.
	const times = `new Set(document.querySelector("%s .xterm-rows").textContent.match(/\d\d:\d\d:\d\d/g)).size >= %d`
	b.waitFor(times, frontConsole, 3)
	b.waitFor(times, frontConsole, 6)
	b.ctrl('c')
	b.run("clear; kubectl get pod clock")
	b.waitForOutput("clock 1/1 Running 0")
}

func TestNamesAndOutputStayText(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	const markup = "<img src=x>"
	title := evaluate[string](b, "document.title")
	b.run("kubectl create clusterrole '" + markup + "' --verb=get --resource=pods; touch '" + markup + "'")
	b.waitForText("#loose", markup)
	b.waitForText("#narration", markup)
	b.run(`printf '\033]0;title\a\033[6n\033]8;;https://x.example\a\033[31mred\033[m\n'`)
	b.waitForOutput("^[]0;title^[[6n^[]8;;https://x.examplered")
	b.waitForText(".xterm-fg-1", "red")
	b.waitForLine("")
	b.click("#show-files")
	b.waitForText("#file-list", markup)
	if evaluate[bool](b, "document.querySelector('img') !== null || document.title !== %q", title) {
		t.Error("text became part of the page")
	}
}

func TestCommandsOpenTheEditor(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	b.run("nano note.txt; cat note.txt")
	b.waitForEditor()
	b.key("from nano")
	b.ctrl('x')
	b.waitForOutput("cat note.txt from nano")

	b.run("vim note.txt; cat note.txt")
	b.waitForEditor()
	b.key("wcwvim" + kb.Escape + ":q" + kb.Enter)
	b.waitForText("#notice", "No write since last change")
	b.key(":wq" + kb.Enter)
	b.waitForOutput("cat note.txt from vim")

	b.run("kubectl create configmap settings --from-literal=a=b && kubectl edit configmap settings")
	b.waitForEditor()
	b.waitForText(".cm-content", "name: settings")
	const editorIsTaller = `document.getElementById("editor").offsetHeight >
		document.getElementById("terminals").offsetHeight`
	b.waitFor(editorIsTaller)
	b.audit("edit")
	b.click("#drop-edit")
	b.waitForOutput("Edit cancelled")
	b.waitFor("!(%s)", editorIsTaller)
	b.waitForCount("#file-tabs .workspace-tab", 2)
}

func TestTheEditorKnowsLearnedKindsAndKeepsDrafts(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	b.click("#file-tabs .workspace-tab:last-child button")
	b.waitForText("#finding", `Line 2: no matches for kind "Snack"`)
	b.click(frontConsole)
	b.run("kubectl apply -f snack-crd.yaml")
	b.waitForText("#finding", "would accept")

	at := b.centre(".cm-line:nth-child(6) .key")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
	b.waitForText(".field-help", "How it should taste.")
	b.click(".cm-line:nth-child(6)")
	b.key(kb.End + strings.Repeat(kb.Backspace, len("salty")) + "sp")
	b.waitForText(".cm-tooltip-autocomplete", "spicy")
	b.key("icy")

	b.do(chromedp.Reload())
	b.waitForText(".cm-content", "flavour: spicy")
	b.click(frontConsole)
	b.run("grep flavour snack.yaml")
	b.waitForOutput("flavour: salty")
	b.waitForText("#notice", "snack.yaml has changes that are not saved")
	b.click("#save")
	b.waitForCount(".unsaved", 0)
	b.click(frontConsole)
	b.run("sed -i s/spicy/sweet/ snack.yaml")
	b.waitForText(".cm-content", "flavour: sweet")

	b.click("#reset")
	b.waitForCount(".kind.learned", 0)
	b.click(frontConsole)
	b.run("clear; grep flavour snack.yaml")
	b.waitForOutput("flavour: sweet")
}

func TestADroppedFileKeepsItsBytes(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	const saved = "\ufeffapiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: dropped\r\n"
	file := filepath.Join(t.TempDir(), "it's, $(mine).yaml")
	must(t, os.WriteFile(file, []byte(saved), 0o600))
	at := b.centre("#code")
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{file}, DragOperationsMask: 1}
	for _, phase := range []input.DispatchDragEventType{
		input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop,
	} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: phase, X: at.X, Y: at.Y, Data: data,
		})
		must(t, err)
	}
	b.waitForText(".cm-content", "name: dropped")
	b.waitForEditor()
	b.key("# Edited." + kb.Enter)
	b.click("#apply")
	b.waitForOutput("configmap/dropped created")

	b.click("#show-files")
	b.audit("files")
	got := evaluate[[]int](b, `fetch(document.querySelector("#file-list a").href)
		.then(r => r.arrayBuffer()).then(b => [...new Uint8Array(b)])`)
	var downloaded []byte
	for _, value := range got {
		downloaded = append(downloaded, byte(value))
	}
	if want := strings.Replace(saved, "api", "# Edited.\r\napi", 1); string(downloaded) != want {
		t.Errorf("downloaded %q, want %q", downloaded, want)
	}
}

func TestThePlaygroundOnSmallScreens(t *testing.T) {
	t.Parallel()
	b := launch(t, 360, 740, true)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/playground"))
	b.waitForText("#terminal-tabs", "Terminal")
	b.audit("tasks")
	b.tap(".command button")
	b.waitForOutput("deployment.apps/web created")
	b.tap(frontLine)
	b.insert("kubectl get deploy w")
	b.tap(`[data-key="Tab"]`)
	b.waitForLine("kubectl get deploy web ")
	b.insert("-w")
	b.key(kb.Enter)
	b.waitForOutput("web 3/3")
	b.tap(`[data-key="Ctrl-c"]`)
	b.waitForPrompt("$ ")
	b.tap(`[data-key="ArrowUp"]`)
	b.waitForLine("kubectl get deploy web -w")
	b.audit("terminal")
	b.tap("#file-tabs .workspace-tab:last-child button")
	b.waitForEditor()
	b.waitFor(`(row => row.scrollLeft + row.clientWidth >= row.scrollWidth - 1)(document.getElementById("file-tabs"))`)
	b.audit("editor")
	b.tap(`[data-pane="board"]`)
	b.waitForCount(".pod.running", 3)
	b.audit("board")

	for name, size := range map[string][2]int64{"upright": {820, 1180}, "sideways": {1024, 768}} {
		b.do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateMobile, chromedp.EmulateTouch))
		b.waitFor(`["story", "board-area", "code", "consoles"]
			.every(id => document.getElementById(id).offsetHeight > 150)`)
		b.audit(name)
	}
}
