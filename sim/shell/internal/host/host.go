// Package host answers a running line's requests, in the process that holds the learner's cluster and files.
// This package decides which cluster and files a line gets. The line cannot choose them.
package host

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim/shell/internal/link"
)

// Line holds everything that one running line can use, and answers that line's requests.
type Line struct {
	console.Line
	World   World
	Files   memfs.Files
	History []string
	Hooks   shellhook.Hooks
	// Schedule, if set, blocks until a write may run. The function that it returns is called when the write is done.
	Schedule func() (release func())

	mu      sync.Mutex
	closed  bool
	streams map[int]*stream
	opened  int
	// statement is the script's running statement. command is nil until that statement has written to the cluster.
	statement string
	command   *object.Command
	// fetched lists the latest addresses that the line has read. It is never changed in place.
	fetched []string
}

var (
	errEnded    = errors.New("the command has ended")
	errNoEditor = errors.New("there is no editor in this terminal; " +
		"write the file with cat > FILE <<EOF, or change it with sed -i")
)

// Answer is a [link.Host].
func (l *Line) Answer(ctx context.Context, r link.Request) link.Reply {
	if err := ctx.Err(); err != nil {
		return link.Failed(err)
	}
	switch r.Op {
	case link.Send:
		return l.send(ctx, r)
	case link.Next:
		return l.next(ctx, r)
	case link.Release:
		l.release(r.Stream)
	case link.Look:
		return link.Reply{Now: l.World.Cluster().Now()}
	case link.Wait:
		return l.wait(ctx, r)
	case link.Fetch:
		return withData(l.fetch(r.Name))
	case link.Print:
		return link.Failed(l.print(r))
	case link.Input:
		return l.input()
	case link.Edit:
		if l.Edit == nil {
			return link.Failed(errNoEditor)
		}
		return link.Failed(l.Edit(ctx, console.Edit{Path: r.Name, Vim: r.Flag}))
	case link.History:
		return link.Reply{Data: []byte(strings.Join(l.History, "\x00"))}
	case link.Shake:
		return shake(ctx, l, r)
	case link.Typed:
		l.beginStatement(r.Name)
		if l.Hooks.Typed != nil {
			l.Hooks.Typed(r.Name)
		}
	case link.Pasted:
		l.beginStatement(r.Name)
	case link.Offered:
		if l.Hooks.Offered != nil && r.Manifest != nil {
			l.Hooks.Offered(*r.Manifest)
		}
	default:
		return l.file(r)
	}
	return link.Reply{}
}

// Close ends the line's streams. Nothing is printed after it returns.
func (l *Line) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.streams {
		s.close()
	}
	l.closed = true
	l.streams = nil
}

func (l *Line) outside() (outside observe.Outside) {
	l.World.Cluster().Inspect(func(c observe.Cluster) { outside = c.View().Outside })
	return outside
}

func (l *Line) print(r link.Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.Stdout == nil {
		return errEnded
	}
	out := l.Stdout
	if r.Flag {
		out = l.Stderr
	}
	_, err := out.Write(r.Data)
	return err
}

func (l *Line) input() link.Reply {
	if l.Stdin == nil {
		return link.Reply{EOF: true}
	}
	data := make([]byte, 32<<10)
	n, err := io.ReadAtLeast(l.Stdin, data, 1)
	return link.Reply{Data: data[:n], EOF: err != nil}
}

func (l *Line) file(r link.Request) link.Reply {
	switch r.Op {
	case link.Stat:
		entry, err := l.Files.Stat(r.Name)
		return withEntries([]memfs.Entry{entry}, err)
	case link.ReadDir:
		return withEntries(l.Files.ReadDir(r.Name))
	case link.ReadFile:
		return withData(l.Files.ReadFile(r.Name))
	case link.WriteFile:
		return link.Failed(l.Files.WriteFile(r.Name, r.Data))
	case link.AppendFile:
		return link.Failed(l.Files.AppendFile(r.Name, r.Data))
	case link.Mkdir:
		return link.Failed(l.Files.Mkdir(r.Name))
	case link.Remove:
		return link.Failed(l.Files.Remove(r.Name))
	case link.Rename:
		return link.Failed(l.Files.Rename(r.Name, r.To))
	}
	return link.Failed(errors.ErrUnsupported)
}

func withData(data []byte, err error) link.Reply {
	reply := link.Failed(err)
	reply.Data = data
	return reply
}

func withEntries(entries []memfs.Entry, err error) link.Reply {
	reply := link.Failed(err)
	reply.Entries = entries
	return reply
}
