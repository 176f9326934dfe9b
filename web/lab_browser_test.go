package web

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	frontConsole = ".console:not([inert])"
	frontLine    = frontConsole + " textarea[aria-describedby]"
)

// prints waits for text on the screen of the terminal in front. A long line goes on in the next row.
func (b *browser) prints(text string) {
	b.t.Helper()
	b.until(`document.querySelector("%s .xterm-rows").textContent.replaceAll(/\s/g, "").includes(%q)`, frontConsole, strings.Join(strings.Fields(text), ""))
}

func (b *browser) lineIs(text string) {
	b.t.Helper()
	b.until("document.querySelector(%q).value === %q", frontLine, text)
}

func (b *browser) atPrompt(prompt string) {
	b.t.Helper()
	b.until(`document.activeElement.matches(%q) && document.activeElement.previousSibling.textContent === %q`, frontLine, prompt)
}

// run waits for a prompt, and types a line.
func (b *browser) run(line string) {
	b.t.Helper()
	b.atPrompt("$ ")
	b.key(line + kb.Enter)
}

// insert puts text in at once, as a paste or a phone's keyboard does.
func (b *browser) insert(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(b.t, err)
}

func (b *browser) inEditor() { b.until("document.activeElement.matches('.cm-content')") }

func (b *browser) loaded(part string) bool {
	return evaluate[bool](b, "performance.getEntriesByType('resource').some(r => r.name.includes(%q))", part)
}

func openPlayground(t *testing.T) *browser {
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(listen(t, newServer(t))))
	b.click(`a[href="/playground"]`)
	b.sees(".cm-content", "CustomResourceDefinition")
	b.click(frontConsole)
	return b
}

func TestWriteACRDCompleteItsNameAndFollowAWatch(t *testing.T) {
	b, axe := launch(t, 1440, 900, false), readAxe(t)
	b.do(chromedp.Navigate(listen(t, newLabServer(t)) + "/lessons/kite-lab"))
	b.click("#pause")
	if b.sees(".live", "Paused"); b.loaded("xterm.js") || b.loaded("codemirror.js") {
		t.Error("a bundle loaded before the lab")
	}
	b.click("#next")
	b.sees(".cm-content", "Write the CRD here")
	b.click(".command button")
	b.prints(`error: the server doesn't have a resource type "kites" │ Help: No kind here`)

	// Enter indents, so what is typed is what a person would type.
	const out = kb.Backspace
	b.click(".cm-content")
	b.ctrl('a')
	b.key("apiVersion: apiextensions.k8s.io/v1\rkind: CustomRes")
	b.sees(".cm-tooltip-autocomplete [aria-selected]", "CustomResourceDefinition")
	b.click(".cm-tooltip-autocomplete [aria-selected]")
	b.key("\rmetadata:\rname: kites.example.com\r" + out + "spec:\rgroup: example.com\rscope: Namespaced\r" +
		"names:\rkind: Kite\rplural: kites\rshortName: [kt]\r" + out +
		"versions:\r- name: v1\rserved: true\rstorage: true\rschema:\r" +
		"openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}")
	b.sees("#finding", `Line 11: unknown field "spec.names.shortName"`)
	b.audit(axe, "problem")
	b.click("#finding")
	b.key(strings.Repeat(kb.ArrowLeft, len(": [kt]")))
	b.ctrl(' ') // However fast the keys come, the list of fields is open when the key is mended.
	b.sees(".cm-tooltip-autocomplete", "shortNames")
	b.key("s")
	b.sees("#finding", "would accept")
	b.click("#apply")
	b.prints("$ kubectl apply -f crd.yaml customresourcedefinition.apiextensions.k8s.io/kites.example.com created")
	b.sees(".kind.learned", "Kite")
	b.counts("#goals .met", 1)

	b.click("#new-terminal")
	b.sees(`#terminal-tabs [aria-pressed="true"]`, "Terminal 2")
	b.atPrompt("$ ")
	b.key("kubectl get kt" + kb.Tab)
	b.lineIs("kubectl get kt ")
	b.key(kb.Enter)
	b.prints("No resources found")
	b.run("kubectl get pods -w")
	b.click("#terminal-tabs button")
	b.sees("#terminal-tabs", "kubectl get pods -w")
	b.run("kubectl apply -f kite.yaml && kubectl run flyer --image=nginx")
	b.sees("#coach", "nothing flies it")
	b.audit(axe, "done")
	b.click(`#terminal-tabs [data-key="2"] button`)
	b.prints("flyer 1/1 Running")

	b.do(chromedp.Reload())
	b.prints("$ kubectl get pods -w NAME READY")
	b.sees(".cm-content", "apiextensions.k8s.io/v1")
	b.click(frontConsole)
	b.ctrl('c')
	b.atPrompt("$ ")

	b.click("#next")
	b.sees("#title", "Now with no help")
	b.click(frontConsole)
	b.run("clear; kubectl get toads; kubectl get kt -o name")
	b.prints(`resource type "toads" kite.example.com/mine`)
	if b.atPrompt("$ "); evaluate[bool](b, `document.querySelector("%s .xterm-rows").textContent.includes("Help")`, frontConsole) {
		t.Error("the help is still on")
	}
	b.counts("#finding[hidden]", 1)
}

func TestALessonWithNoTerminalLoadsNeitherBundle(t *testing.T) {
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/tour/self-heal"))
	b.click("#pause")
	if b.sees(".live", "Paused"); !b.loaded("/js/main.js") || b.loaded("/bundles/") || b.loaded("/lab") {
		t.Errorf("it loaded %s", evaluate[[]string](b, "performance.getEntriesByType('resource').map(r => r.name)"))
	}
}

func TestTheKeysOfTheTerminal(t *testing.T) {
	b := openPlayground(t)
	b.counts(frontLine+`[placeholder^="Type a command"]`, 1)
	b.run("echo one $((6*7))")
	b.prints("one 42")
	b.counts(frontLine+`[placeholder=""]`, 1)
	b.run("for n in a b; do")
	b.atPrompt("> ")
	b.key("echo item-$n; done" + kb.Enter)
	b.prints("item-a item-b")
	b.atPrompt("$ ")
	b.key(kb.ArrowUp)
	b.lineIs("for n in a b; do\necho item-$n; done")
	b.key(kb.ArrowUp)
	b.lineIs("echo one $((6*7))")
	b.ctrl('a')
	b.ctrl('k')
	b.key("x ")
	b.ctrl('y')
	b.lineIs("x echo one $((6*7))")
	b.ctrl('c')
	b.prints("x echo one $((6*7))^C")

	// A flood has the screen sent afresh, which must not take the history with it.
	b.run("seq 200000")
	b.prints("199999 200000")
	b.atPrompt("$ ")
	b.ctrl('r')
	b.key("6*")
	b.sees(".choices", "echo one")
	b.key(kb.End + "0" + kb.Enter)
	b.prints("one 420")

	b.atPrompt("$ ")
	b.insert("cat > pasted <<EOF\nfirst $((1+1))\nEOF\ncat pasted\n")
	b.key(kb.Enter)
	b.prints("first 2")
	b.run("cat <<'EOF' | tr a-z A-Z")
	b.atPrompt("> ")
	b.key("$quoted" + kb.Enter + "EOF" + kb.Enter)
	b.prints("$QUOTED")
	b.run("cat > typed")
	b.key("by hand" + kb.Enter)
	b.ctrl('d')
	b.run("tr a-z A-Z < typed")
	b.prints("BY HAND")
	b.sees(`[role="log"]`, "BY HAND")

	b.atPrompt("$ ")
	b.key("kubectl get " + kb.Tab)
	b.sees(".choices", "statefulsets")
	b.until(`(list => list.scrollHeight <= list.clientHeight)(document.querySelector(".choices"))`)
	b.ctrl('u')
	b.key("cat sna" + kb.Tab)
	b.counts(".choices button", 2)
	b.click(".choices button:last-of-type")
	b.lineIs("cat snack.yaml ")
	b.click("#new-terminal")
	b.counts("#terminal-tabs .desk-tab", 2)
	b.run("exit")
	b.counts("#terminal-tabs .desk-tab", 1)
	b.atPrompt("$ ")
	b.key(kb.Escape + kb.Tab)
	b.until("document.activeElement.id === 'bench'")
}

func TestNamesAndOutputStayText(t *testing.T) {
	b := openPlayground(t)
	const markup = "<img src=x>"
	title := evaluate[string](b, "document.title")
	b.run("kubectl create clusterrole '" + markup + "' --verb=get --resource=pods; touch '" + markup + "'")
	b.sees("#loose", markup)
	b.sees("#narration", markup)
	b.run(`printf '\033]0;title\a\033[6n\033]8;;https://x.example\a\033[31mred\033[m\n'`)
	b.prints("^[]0;title^[[6n^[]8;;https://x.examplered")
	b.sees(".xterm-fg-1", "red")
	b.lineIs("")
	b.click("#show-files")
	b.sees("#file-list", markup)
	if evaluate[bool](b, "document.querySelector('img') !== null || document.title !== %q", title) {
		t.Error("text became part of the page")
	}
}

func TestCommandsOpenTheEditor(t *testing.T) {
	b := openPlayground(t)
	b.run("nano note.txt; cat note.txt")
	b.inEditor()
	b.key("from nano")
	b.ctrl('x')
	b.prints("cat note.txt from nano")

	b.run("vim note.txt; cat note.txt")
	b.inEditor()
	b.key("wcwvim" + kb.Escape + ":q" + kb.Enter)
	b.sees("#notice", "No write since last change")
	b.key(":wq" + kb.Enter)
	b.prints("cat note.txt from vim")

	b.run("kubectl create configmap settings --from-literal=a=b && kubectl edit configmap settings")
	b.inEditor()
	b.sees(".cm-content", "name: settings")
	const editorIsTaller = `document.getElementById("editor").offsetHeight > document.getElementById("terminals").offsetHeight`
	b.until(editorIsTaller)
	b.audit(readAxe(t), "edit")
	b.click("#drop-edit")
	b.prints("Edit cancelled")
	b.until("!(%s)", editorIsTaller)
	b.counts("#file-tabs .desk-tab", 2)
}

func TestTheEditorKnowsLearnedKindsAndKeepsDrafts(t *testing.T) {
	b := openPlayground(t)
	b.click("#file-tabs .desk-tab:last-child button")
	b.sees("#finding", `Line 2: no matches for kind "Snack"`)
	b.click(frontConsole)
	b.run("kubectl apply -f snack-crd.yaml")
	b.sees("#finding", "would accept")

	at := b.centre(".cm-line:nth-child(6) .key")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
	b.sees(".field-help", "How it should taste.")
	b.click(".cm-line:nth-child(6)")
	b.key(kb.End + strings.Repeat(kb.Backspace, len("salty")) + "sp")
	b.sees(".cm-tooltip-autocomplete", "spicy")
	b.key("icy")

	b.do(chromedp.Reload())
	b.sees(".cm-content", "flavour: spicy")
	b.click(frontConsole)
	b.run("grep flavour snack.yaml")
	b.prints("flavour: salty")
	b.sees("#notice", "snack.yaml has changes that are not saved")
	b.click("#save")
	b.counts(".unsaved", 0)
	b.click(frontConsole)
	b.run("sed -i s/spicy/sweet/ snack.yaml")
	b.sees(".cm-content", "flavour: sweet")

	b.click("#reset")
	b.counts(".kind.learned", 0)
	b.click(frontConsole)
	b.run("clear; grep flavour snack.yaml")
	b.prints("flavour: sweet")
}

func TestADroppedFileKeepsItsBytes(t *testing.T) {
	b := openPlayground(t)
	const saved = "\ufeffapiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: dropped\r\n"
	file := filepath.Join(t.TempDir(), "it's, $(mine).yaml")
	must(t, os.WriteFile(file, []byte(saved), 0o600))
	at := b.centre("#code")
	for _, phase := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: phase, X: at.X, Y: at.Y, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{file}, DragOperationsMask: 1},
		})
		must(t, err)
	}
	b.sees(".cm-content", "name: dropped")
	b.inEditor()
	b.key("# Edited." + kb.Enter)
	b.click("#apply")
	b.prints("configmap/dropped created")

	b.click("#show-files")
	b.audit(readAxe(t), "files")
	got := evaluate[[]int](b, `fetch(document.querySelector("#file-list a").href).then(r => r.arrayBuffer()).then(b => [...new Uint8Array(b)])`)
	var downloaded []byte
	for _, value := range got {
		downloaded = append(downloaded, byte(value))
	}
	if want := strings.Replace(saved, "api", "# Edited.\r\napi", 1); string(downloaded) != want {
		t.Errorf("downloaded %q, want %q", downloaded, want)
	}
}

func TestThePlaygroundOnSmallScreens(t *testing.T) {
	b, axe := launch(t, 360, 740, true), readAxe(t)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/playground"))
	b.sees("#terminal-tabs", "Terminal")
	b.audit(axe, "tasks")
	b.tap(".command button")
	b.prints("deployment.apps/web created")
	b.tap(frontLine)
	b.insert("kubectl get deploy w")
	b.tap(`[data-key="Tab"]`)
	b.lineIs("kubectl get deploy web ")
	b.insert("-w")
	b.key(kb.Enter)
	b.prints("web 3/3")
	b.tap(`[data-key="Ctrl-c"]`)
	b.atPrompt("$ ")
	b.tap(`[data-key="ArrowUp"]`)
	b.lineIs("kubectl get deploy web -w")
	b.audit(axe, "terminal")
	b.tap("#file-tabs .desk-tab:last-child button")
	b.inEditor()
	b.until(`(row => row.scrollLeft + row.clientWidth >= row.scrollWidth - 1)(document.getElementById("file-tabs"))`)
	b.audit(axe, "editor")
	b.tap(`[data-pane="board"]`)
	b.counts(".pod.running", 3)
	b.audit(axe, "board")

	for name, size := range map[string][2]int64{"upright": {820, 1180}, "sideways": {1024, 768}} {
		b.do(chromedp.EmulateViewport(size[0], size[1], chromedp.EmulateMobile, chromedp.EmulateTouch))
		b.until(`["story", "bench", "code", "consoles"].every(id => document.getElementById(id).offsetHeight > 150)`)
		b.audit(axe, name)
	}
}
