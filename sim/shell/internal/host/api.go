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

// followed is the body of a watch or a followed log.
type followed interface {
	io.Closer
	Pending() ([]byte, error)
}

type stream struct {
	body   followed
	ctx    context.Context
	cancel context.CancelFunc
}

func (s *stream) close() {
	s.cancel()
	_ = s.body.Close()
}

func (l *Line) send(ctx context.Context, r link.Request) link.Reply {
	if shared, queues := l.World.(queuedWorld); queues && r.Changes() {
		defer shared.Turn()()
	}
	// A stream outlives the request that opens it, until it is released or its line ends.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	cluster := l.World.Cluster()
	if r.Changes() {
		ctx = object.WithCommand(ctx, l.currentDeed(r.To, cluster.Now()))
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
	response, err := config.Transport.RoundTrip(request) //nolint:bodyclose // A stream's body is closed when it is released.
	if r.Changes() {
		l.World.Wrote()
	}
	if err != nil {
		cancel()
		return link.Failed(err)
	}

	var reply link.Reply
	if body, isStream := response.Body.(followed); isStream {
		reply = l.keep(&stream{body, ctx, cancel})
	} else {
		reply = withData(io.ReadAll(response.Body))
		cancel()
	}
	reply.Status, reply.Header = response.StatusCode, response.Header
	return reply
}

func (l *Line) keep(s *stream) link.Reply {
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

// next waits until a stream has something to say, has ended, or has had its time.
func (l *Line) next(ctx context.Context, r link.Request) link.Reply {
	l.mu.Lock()
	s := l.streams[r.Stream]
	l.mu.Unlock()
	if s == nil {
		return link.Reply{EOF: true}
	}
	defer context.AfterFunc(ctx, s.cancel)()
	for cluster := l.World.Cluster(); ; {
		seen := Activity(cluster)
		data, err := s.body.Pending()
		reply := link.Reply{Data: data, EOF: err != nil || cluster != l.World.Cluster(), Now: cluster.Now()}
		if len(data) > 0 || reply.EOF || !r.Until.IsZero() && !reply.Now.Before(r.Until) {
			return reply
		}
		if err := l.follow(s.ctx, seen, r.Until); err != nil {
			return link.Failed(err)
		}
	}
}
