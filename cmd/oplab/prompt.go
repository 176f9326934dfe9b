package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/term"

	"oplab/internal/console"
	"oplab/internal/memfs"
	"oplab/sim"
)

// prompt reads lines from the terminal and runs them, until exit or Ctrl-D.
func prompt(ctx context.Context, tab console.Shell, cluster *sim.Cluster) error {
	fmt.Println("A new cluster is ready. Try kubectl get nodes, or help. Ctrl-D leaves, and nothing is kept.")
	keys := readKeys(os.Stdin)
	atPrompt := &promptKeys{keys: keys}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{atPrompt, os.Stdout}, "")
	editor.AutoCompleteCallback = func(text string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		head := completed(editor, text[:at], tab.Complete(ctx, text[:at]))
		return head + text[at:], len(head), true
	}

	status := 0
	for text := ""; ; {
		if editor.SetPrompt("> "); text == "" {
			editor.SetPrompt(strings.Replace(tab.Dir(), memfs.Home, "~", 1) + " $ ")
		}
		since := time.Now()
		typed, err := readLine(editor)
		cluster.Advance(time.Since(since))
		switch {
		case errors.Is(err, io.EOF):
			return exitWith(status, nil)
		case err != nil && !errors.Is(err, term.ErrPasteIndicator):
			return err
		case atPrompt.interrupted:
			text, atPrompt.interrupted = "", false
			continue
		}
		text += typed + "\n"
		if status, err = runTyped(ctx, tab, text, keys); err == nil {
			text = ""
		}
		if tab.(interface{ Exited() bool }).Exited() {
			return exitWith(status, nil)
		}
	}
}

func readLine(editor *term.Terminal) (string, error) {
	in := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(in)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(in, cooked) }()
	_ = editor.SetSize(columnsOf(os.Stdout), 1)
	return editor.ReadLine()
}

func runTyped(ctx context.Context, tab console.Shell, text string, keys <-chan []byte) (int, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	return tab.Run(ctx, console.Line{
		Text: text, Typed: true, Stdin: lineKeys{ctx, keys}, Stdout: os.Stdout, Stderr: os.Stderr, Columns: columnsOf(os.Stdout),
	})
}

// completed returns text with as much as all the candidates share. If that adds nothing, it lists them.
func completed(screen io.Writer, text string, found console.Completion) string {
	if len(found.Words) == 0 {
		return text
	}
	shared := []rune(found.Words[0])
	for !strings.HasPrefix(found.Words[len(found.Words)-1], string(shared)) {
		shared = shared[:len(shared)-1]
	}
	if longer := text[:found.Start] + string(shared); len(longer) > len(text) {
		return longer
	}
	go func() { _, _ = fmt.Fprintln(screen, strings.Join(found.Words, " ")) }() // The editor is busy until this returns.
	return text
}

// keysAtOnce fits the line editor's buffer.
const keysAtOnce = 128

// readKeys is the terminal's one reader, which the prompt and the commands share. Ctrl-D comes as no bytes.
func readKeys(terminal io.Reader) <-chan []byte {
	keys := make(chan []byte)
	go func() {
		defer close(keys)
		for {
			data := make([]byte, keysAtOnce)
			n, err := terminal.Read(data)
			if keys <- data[:n]; err != nil && !errors.Is(err, io.EOF) {
				return
			}
		}
	}()
	return keys
}

// lineKeys is the input of one running line.
type lineKeys struct {
	ctx  context.Context
	keys <-chan []byte
}

func (l lineKeys) Read(p []byte) (int, error) {
	select {
	case data := <-l.keys:
		if len(data) > 0 {
			return copy(p, data), nil
		}
	case <-l.ctx.Done():
	}
	return 0, io.EOF
}

// promptKeys is the line editor's input. It turns Ctrl-C, which the editor would take for the end, into a dropped line.
type promptKeys struct {
	keys        <-chan []byte
	interrupted bool
}

func (k *promptKeys) Read(p []byte) (int, error) {
	const ctrlC, clearLine = "\x03", "\x05\x15\r"
	data := <-k.keys
	if len(data) == 0 {
		return 0, io.EOF
	}
	if string(data) == ctrlC {
		k.interrupted, data = true, []byte(clearLine)
	}
	return copy(p, data), nil
}
