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

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
)

// prompt reads lines from the terminal and runs them, until exit or Ctrl-D.
func prompt(ctx context.Context, tab console.Shell, cluster *sim.Cluster) error {
	fmt.Println("A new cluster is ready. Try kubectl get nodes, or help. Ctrl-D leaves, and nothing is kept.")
	keys := readKeys(os.Stdin)
	editor := newLineEditor(keys, os.Stdout, func(text string) console.Completion { return tab.Complete(ctx, text) })

	status := 0
	// text collects the lines of a command that is not complete yet.
	text := ""
	for {
		if text == "" {
			editor.SetPrompt(strings.Replace(tab.Dir(), memfs.Home, "~", 1) + " $ ")
		} else {
			editor.SetPrompt("> ")
		}
		since := time.Now()
		typed, err := readLine(editor)
		cluster.Advance(time.Since(since))
		switch {
		case errors.Is(err, io.EOF):
			return exitWith(status, nil)
		case errors.Is(err, errDropped):
			text = ""
			continue
		case err != nil:
			return err
		}
		text += typed + "\n"
		status, err = runTyped(ctx, tab, text, keys)
		if err == nil {
			text = ""
		}
		if tab.Exited() {
			return exitWith(status, nil)
		}
	}
}

func readLine(editor *lineEditor) (string, error) {
	in := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(in)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(in, cooked) }()
	return editor.next(columnsOf(os.Stdout))
}

func runTyped(ctx context.Context, tab console.Shell, text string, keys <-chan []byte) (int, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	status, err := tab.Run(ctx, console.Line{
		Text:    text,
		Typed:   true,
		Stdin:   lineKeys{ctx, keys},
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Columns: columnsOf(os.Stdout),
	})
	if ctx.Err() != nil {
		fmt.Println() // The terminal has echoed ^C.
		for range len(keys) {
			select {
			case <-keys: // Ctrl-C also drops what was typed ahead.
			default:
			}
		}
	}
	return status, err
}

const (
	// keysAtOnce is the size of one read, which fits in the line editor's buffer.
	keysAtOnce = 128
	// readsAhead is how many reads are buffered. It is enough for a long paste, because keys that stayed in the
	// terminal would be echoed while a line runs.
	readsAhead = 4096
)

// readKeys starts the terminal's only reader, which the prompt and the commands share. Ctrl-D arrives as an empty
// slice.
func readKeys(terminal io.Reader) <-chan []byte {
	keys := make(chan []byte, readsAhead)
	go func() {
		defer close(keys)
		for {
			data := make([]byte, keysAtOnce)
			n, err := terminal.Read(data)
			keys <- data[:n]
			if err != nil && !errors.Is(err, io.EOF) {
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
