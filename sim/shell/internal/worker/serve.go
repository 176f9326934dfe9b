package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"oplab/sim/shell/internal/link"
	"oplab/sim/shell/internal/platform"
)

// processName is os.Args[0] in a worker. A process uses it to find out that it is a worker.
const processName = "oplab-worker"

// maxStack turns runaway recursion into a quick crash.
const maxStack = 64 << 20

// Runner runs a job to its end.
type Runner func(context.Context, link.Host, link.Job) link.Result

// ServeIfWorker returns at once unless a [Pool] started this process.
// In a worker, it runs lines until the pool closes the pipe, and then exits the process.
func ServeIfWorker(run Runner) {
	if len(os.Args) != 2 || os.Args[0] != processName {
		return
	}
	w := &worker{
		run:    run,
		main:   newSender(os.Stdout),
		lines:  map[int64]*line{},
		active: map[int64]*line{},
		wake:   make(chan struct{}, 1),
	}
	if err := json.Unmarshal([]byte(os.Args[1]), &w.limits); err != nil {
		log.Fatal(err)
	}
	in := platform.Polled(os.Stdin)
	w.isolate()
	go w.watch()
	receive(in, w.handle)
	os.Exit(0)
}

var errNoNetwork = errors.New("the lab has no internet")

// isolate disables the defaults through which a library could reach the host: the network, the standard streams
// and the logs. It then asks the kernel to confine the process, as a second layer of protection.
func (w *worker) isolate() {
	// With more threads, each reply would pass from thread to thread, which costs more than most commands do.
	runtime.GOMAXPROCS(1)
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(w.limits.Memory * 3 / 4)
	time.Local = time.UTC
	os.Args = []string{"kubectl"} // kubectl's messages include the program's name.

	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errNoNetwork }
	http.DefaultTransport = &http.Transport{DialContext: refuse}
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: refuse}
	klog.SetLogger(logr.Discard())
	log.SetOutput(io.Discard)

	stderr := os.Stderr
	// A nil file fails every read and write. The runtime still reports a crash on the real one.
	os.Stdin, os.Stdout, os.Stderr = nil, nil, nil
	if !w.limits.Unconfined {
		if err := platform.Confine(w.limits.Memory); err != nil {
			_, _ = fmt.Fprintln(stderr, unconfinedPrefix+err.Error())
		}
	}
	w.stderr = stderr
}

// worker is the state of a worker process.
type worker struct {
	run    Runner
	limits Limits
	main   *sender
	// stderr is kept so that its descriptor stays open.
	stderr *os.File
	// wake tells the watchdog to check the worker now.
	wake chan struct{}

	mu    sync.Mutex
	lines map[int64]*line
	// active holds the lines that have run in the latest time slice, and sliceEnded is true once that slice is over.
	active     map[int64]*line
	sliceEnded bool
	// received counts the messages from the pool, and calls counts the requests sent to it.
	received int64
	calls    int64
}

type line struct {
	cancel  context.CancelFunc
	dropped chan struct{}
	pending map[int64]call
	cpu     time.Duration
}

type call struct {
	reply  chan link.Reply
	blocks bool
}

func (w *worker) handle(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.received++
	if m.Kind == start {
		w.begin(m.Line, *m.Job)
	}
	l := w.lines[m.Line]
	w.markActive(m.Line, l)
	switch {
	case l == nil:
	case m.Kind == answer:
		if c, waiting := l.pending[m.Call]; waiting {
			delete(l.pending, m.Call)
			c.reply <- *m.Reply
		}
	case m.Kind == cancel:
		l.cancel()
	case m.Kind == drop:
		l.cancel()
		close(l.dropped)
		w.forget(m.Line)
	}
}

// markActive records that a line is running again, and wakes the watchdog. l may be nil.
func (w *worker) markActive(id int64, l *line) {
	if w.sliceEnded {
		clear(w.active)
	}
	w.sliceEnded = false
	if l != nil {
		w.active[id] = l
	}
	w.wakeWatchdog()
}

func (w *worker) wakeWatchdog() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *worker) forget(id int64) {
	delete(w.lines, id)
	delete(w.active, id)
}

func (w *worker) begin(id int64, job link.Job) {
	ctx, cancel := context.WithCancel(context.Background())
	l := &line{cancel: cancel, dropped: make(chan struct{}), pending: map[int64]call{}}
	w.lines[id] = l
	go func() {
		defer cancel()
		result := w.run(ctx, func(ctx context.Context, r link.Request) link.Reply { return w.ask(ctx, id, l, r) }, job)
		w.main.send(message{Kind: done, Line: id, Result: &result})
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.lines[id] != nil {
			close(l.dropped)
		}
		w.forget(id)
		w.markActive(id, nil)
	}()
}

func (w *worker) ask(ctx context.Context, id int64, l *line, r link.Request) link.Reply {
	if err := ctx.Err(); err != nil {
		return link.Failed(err)
	}
	c := call{make(chan link.Reply, 1), r.Op.Blocks()}
	w.mu.Lock()
	w.calls++
	number := w.calls
	l.pending[number] = c
	if r.Op == link.Typed {
		l.cpu = 0
	}
	w.mu.Unlock()

	w.main.send(message{Kind: ask, Line: id, Call: number, Request: &r})
	// Only a request that blocks can be abandoned. Any other reply comes at once,
	// and the caller needs it to know whether the request took effect.
	var abandoned <-chan struct{}
	if c.blocks {
		abandoned = ctx.Done()
		w.wakeWatchdog() // The time slice may be over.
	}
	select {
	case reply := <-c.reply:
		return reply
	case <-abandoned:
	case <-l.dropped:
	}
	return link.Failed(context.Canceled)
}
