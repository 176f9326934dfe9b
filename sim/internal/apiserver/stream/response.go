package stream

import (
	"context"
	"log/slog"
	"net/http"

	"k8s.io/apimachinery/pkg/watch"
)

// Response is an ordinary response, until its handler calls [Response.Begin].
//
// Upstream encodes a watch in a loop that reads events from a channel and flushes after each event.
// Response passes that loop one event at a time, so that the loop can be used as a function, [Response.Encode].
type Response struct {
	http.ResponseWriter
	request context.Context
	release context.CancelFunc
	stream  *Stream

	events chan watch.Event
	// frames gets an empty frame once the header is written, and then one for each event.
	// It is closed when the loop has ended.
	frames  chan []byte
	frame   []byte
	flushed bool
}

// NewResponse returns the context to handle the request in, which ends when the response does.
func NewResponse(request context.Context, w http.ResponseWriter) (context.Context, *Response) {
	ctx, release := context.WithCancel(request)
	return ctx, &Response{ResponseWriter: w, request: request, release: release}
}

// Begin makes the body a stream.
func (r *Response) Begin() *Stream {
	r.stream = &Stream{request: r.request, release: r.release, changed: make(chan struct{}, 1)}
	return r.stream
}

// Watcher returns the source of events for upstream's loop.
func (r *Response) Watcher() watch.Interface {
	r.events = make(chan watch.Event)
	return watch.NewProxyWatcher(r.events)
}

// Finish must be called when the handler has returned. The argument is the watch loop that the handler left, or nil.
// It returns the body if that is a stream, and nil if the response is complete.
func (r *Response) Finish(loop func()) *Stream {
	switch {
	case loop != nil:
		r.frames = make(chan []byte, 1)
		go r.run(loop)
		<-r.frames
	case r.events != nil: // The watch was opened, and then refused.
		_ = r.stream.Close()
		return nil
	case r.stream == nil:
		r.release()
	}
	return r.stream
}

func (r *Response) run(loop func()) {
	defer close(r.frames)
	defer r.stream.End()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a watch failed", "cause", cause)
		}
	}()
	loop()
}

// Encode returns an event in the format that the client asked for. It returns nil after the watch has ended.
func (r *Response) Encode(event watch.Event) []byte {
	select {
	case r.events <- event:
		return <-r.frames
	case <-r.frames:
		return nil
	}
}

func (r *Response) Write(data []byte) (int, error) {
	if !r.flushed {
		return r.ResponseWriter.Write(data)
	}
	r.frame = append(r.frame, data...)
	return len(data), nil
}

// Flush implements [http.Flusher].
func (r *Response) Flush() {
	if r.frames != nil && (!r.flushed || len(r.frame) > 0) {
		r.frames <- r.frame
		r.frame, r.flushed = nil, true
	}
}
