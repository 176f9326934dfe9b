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

// ErrIncomplete means that the text stops inside a quote, a loop or a heredoc, and that none of it ran.
var ErrIncomplete = errors.New("the command goes on in the next line")

// Environment is what one learner's terminals share: a cluster, files and limits. It is safe for concurrent use.
type Environment interface {
	Files() memfs.Files
	// Open returns a shell in the home folder, with no variables of its own.
	Open() Shell
}

// Shell is one terminal tab. It keeps its folder, variables, functions, aliases and history from line to line.
type Shell interface {
	// Run runs a line in a worker and returns its exit status. One line runs at a time.
	// Cancelling ctx is Ctrl-C, and gives 130. Whatever else goes wrong, such as a syntax
	// error or a limit, is printed on Stderr: the only error is ErrIncomplete.
	Run(ctx context.Context, line Line) (status int, err error)
	// Complete says how the last word of text could go on.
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
	// Typed is true at a prompt: the text joins the history, and may be incomplete.
	Typed bool
	// Script gives each statement of the text the limits of a command, and Args is $1 and on.
	Script bool
	Args   []string
	// Stdin is what the learner types while the line runs. Nil is an empty input.
	// A Read that is under way when the line ends is abandoned, so give each line its own.
	Stdin io.Reader
	// Stdout and Stderr get one Write at a time, and none after Run returns. Lines end in "\n" alone.
	Stdout, Stderr io.Writer
	// Columns is the terminal's width. Zero means that there is no terminal, and so no colour.
	Columns int
	// Edit shows a file in the editor, and returns when the learner closes it. The editor
	// saves to the desk's files, and the file need not exist. Nil means that there is no editor.
	Edit func(ctx context.Context, file Edit) error
}

// Edit is a request to open the editor.
type Edit struct {
	// Path is absolute.
	Path string
	Vim  bool
}

// Completion holds the words that could replace text[Start:].
type Completion struct {
	Start int
	// Words are sorted, and quoted for the shell. One that is finished ends in a space.
	Words []string
}
