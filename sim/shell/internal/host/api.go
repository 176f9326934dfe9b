package host

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"oplab/internal/cluster/object"
	"oplab/sim/shell/internal/link"
)

// maxStreams is how many watches and logs one line may follow.
const maxStreams = 16

// streamBody is the body of a watch or a followed log. Pending returns the data that is ready, and does not block.
type streamBody interface {
	io.Closer
	Pending() ([]byte, error)
}

type stream struct {
	body   streamBody
	ctx    context.Context
	cancel context.CancelFunc
}

func (s *stream) close() {
	s.cancel()
	_ = s.body.Close()
}

func (l *Line) send(ctx context.Context, r link.Request) link.Reply {
	if l.Schedule != nil && r.Changes() {
		release := l.Schedule()
		defer release()
	}
	// A stream outlives the request that opens it, until it is released or its line ends.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	cluster := l.World.Cluster()
	if r.Changes() {
		ctx = object.WithCommand(ctx, l.currentCommand(r.To, cluster.Now()))
		ctx = object.WithFetched(ctx, l.fetchedSoFar())
	}
	config := cluster.Config()
	request, err := http.NewRequestWithContext(ctx, r.Method, config.Host+r.Name, bytes.NewReader(r.Data))
	if err != nil {
		cancel()
		return link.Failed(err)
	}
	if r.Header != nil {
		request.Header = r.Header
	}
	//nolint:bodyclose // A stream's body is closed when the stream is released.
	response, err := config.Transport.RoundTrip(request)
	if r.Changes() {
		l.World.Wrote()
	}
	if err != nil {
		cancel()
		return link.Failed(err)
	}

	var reply link.Reply
	if body, isStream := response.Body.(streamBody); isStream {
		reply = l.addStream(&stream{body, ctx, cancel})
	} else {
		reply = withData(io.ReadAll(response.Body))
		cancel()
	}
	reply.Status = response.StatusCode
	reply.Header = response.Header
	return reply
}

// addStream registers an open stream, and returns a reply that holds the stream's ID.
func (l *Line) addStream(s *stream) link.Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.streams) == maxStreams {
		s.close()
		return link.Failed(fmt.Errorf("a command may follow %d watches or logs at once", maxStreams))
	}
	if l.streams == nil {
		l.streams = map[int]*stream{}
	}
	l.opened++
	l.streams[l.opened] = s
	return link.Reply{Stream: l.opened}
}

func (l *Line) release(id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.streams[id]; s != nil {
		s.close()
		delete(l.streams, id)
	}
}

// next waits until a stream has data, has ended, or has reached the request's Until.
func (l *Line) next(ctx context.Context, r link.Request) link.Reply {
	l.mu.Lock()
	s := l.streams[r.Stream]
	l.mu.Unlock()
	if s == nil {
		return link.Reply{EOF: true}
	}
	defer context.AfterFunc(ctx, s.cancel)()
	cluster := l.World.Cluster()
	for {
		seen := Activity(cluster)
		data, err := s.body.Pending()
		ended := err != nil || cluster != l.World.Cluster()
		reply := link.Reply{Data: data, EOF: ended, Now: cluster.Now()}
		timedOut := !r.Until.IsZero() && !reply.Now.Before(r.Until)
		if len(data) > 0 || ended || timedOut {
			return reply
		}
		if err := l.follow(s.ctx, seen, r.Until); err != nil {
			return link.Failed(err)
		}
	}
}
