// Package stream holds the responses that continue after their handler has returned: watches and followed logs.
//
// The cluster queues pieces for a client while it holds its own lock, and never waits for that client.
// The pieces are turned into bytes when the client reads.
package stream

import (
	"context"
	"io"
	"sync"
)

// maxQueuedBytes limits how far a client may fall behind. At the limit its stream ends,
// and the client must start a new watch, as it would with etcd.
const maxQueuedBytes = 128 << 20

// Piece makes some of a stream's bytes. It runs without the cluster's lock.
type Piece func() []byte

// Stream is a response's body. One client reads it, with either Read or Pending.
type Stream struct {
	request context.Context
	// release cancels the context of the handler that feeds the stream.
	release func()
	// changed wakes a Read that is waiting.
	changed chan struct{}
	unread  []byte

	mu          sync.Mutex
	queued      []Piece
	queuedBytes int
	ended       bool
}

// Enqueue adds a piece, which keeps about size bytes in memory until it is read.
func (s *Stream) Enqueue(size int, piece Piece) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queuedBytes += size
	if s.queuedBytes > maxQueuedBytes {
		s.ended = true
	}
	if !s.ended {
		s.queued = append(s.queued, piece)
	}
	s.wake()
}

// End makes the stream ignore further pieces. The client can still read the pieces that are queued.
func (s *Stream) End() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.wake()
}

// Open reports whether the stream accepts more pieces and still has a client.
func (s *Stream) Open() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ended && s.request.Err() == nil
}

func (s *Stream) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Pending returns the bytes of all queued pieces, which may be none, and never waits for more.
// It returns [io.EOF] together with the last bytes.
func (s *Stream) Pending() (data []byte, err error) {
	if err := s.request.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	queued, ended := s.queued, s.ended
	s.queued, s.queuedBytes = nil, 0
	s.mu.Unlock()

	for _, piece := range queued {
		data = append(data, piece()...)
	}
	if ended {
		s.release()
		return data, io.EOF
	}
	return data, nil
}

// Read waits until there is something to read.
func (s *Stream) Read(into []byte) (int, error) {
	for len(s.unread) == 0 {
		var err error
		if s.unread, err = s.Pending(); len(s.unread) > 0 {
			break
		}
		if err != nil {
			return 0, err
		}
		select {
		case <-s.changed:
		case <-s.request.Done():
		}
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// Close ends the stream. It may be called while a Read is waiting.
func (s *Stream) Close() error {
	s.End()
	s.release()
	return nil
}
