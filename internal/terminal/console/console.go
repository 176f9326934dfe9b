// Package console is the contract between a terminal on a page and the shell behind it.
package console

import (
	"context"
	"errors"
	"io"

	"oplab/internal/terminal/memfs"
)

// MaxScript is the longest text that a shell takes at once, in bytes.
const MaxScript = 4 << 20

// ErrIncomplete means that the text ends inside a quote, a loop or a heredoc. None of the text has run.
var ErrIncomplete = errors.New("the command goes on in the next line")

// Environment is what one learner's terminals share: a cluster, files and limits. It is safe for concurrent use.
type Environment interface {
	// Files returns the learner's files.
	Files() memfs.Files
	// Open returns a shell in the home folder, with no variables of its own.
	Open() Shell
}

// Shell is one terminal tab. It keeps its folder, variables, functions, aliases and history from line to line.
type Shell interface {
	// Run runs a line in a worker process and returns its exit status. One line runs at a time.
	// Cancelling ctx acts as Ctrl-C, and gives status 130. The only error is ErrIncomplete.
	// Any other problem, such as a syntax error or an exceeded limit, is printed on Stderr.
	Run(ctx context.Context, line Line) (status int, err error)
	// Complete returns the possible completions of the last word of text.
	Complete(ctx context.Context, text string) Completion
	// Dir returns the working folder.
	Dir() string
	// Exited reports whether the last line asked the shell to exit.
	Exited() bool
	// Bytes returns the size of what the shell keeps from line to line.
	Bytes() int
}

// Line is text to run, and the terminal that it runs in.
type Line struct {
	Text string
	// Typed is true if the learner typed the text at a prompt. Such text joins the history, and may be incomplete.
	Typed bool
	// Script applies the limits of a command to each statement separately, instead of to the whole text.
	Script bool
	// Args holds the positional parameters, starting at $1.
	Args []string
	// Stdin is what the learner types while the line runs. Nil is an empty input.
	// A Read that is in progress when the line ends is abandoned, so give each line its own reader.
	Stdin io.Reader
	// Stdout and Stderr get one Write at a time, and none after Run returns. Lines end in "\n" alone.
	Stdout, Stderr io.Writer
	// Columns is the terminal's width. Zero means that there is no terminal, and so no colour.
	Columns int
	// Edit shows a file in the editor, and returns when the learner closes it. The editor
	// saves to the Environment's files, and the file need not exist. Nil means that there is no editor.
	Edit func(ctx context.Context, file Edit) error
}

// Edit is a request to open the editor.
type Edit struct {
	// Path is absolute.
	Path string
	// Vim asks for Vim's key bindings.
	Vim bool
}

// Completion holds the words that could replace text[Start:].
type Completion struct {
	Start int
	// Words are sorted, and quoted for the shell. A word that needs no further completion ends in a space.
	Words []string
}
