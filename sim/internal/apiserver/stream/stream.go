// Package stream carries the responses that go on after their request: watches and followed logs.
//
// The cluster notes what a client is owed, under its lock, and never waits for that client.
// The client turns those notes into bytes when it reads.
package stream

import (
	"context"
	"io"
	"sync"
)

// maxOwedBytes is how far a client may fall behind. Its stream then ends and it starts again, as it would with etcd.
const maxOwedBytes = 128 << 20

// Piece makes some of a stream's bytes. It runs without the cluster's lock.
type Piece func() []byte

// Stream is a response's body. One client reads it, with either Read or Pending.
type Stream struct {
	request context.Context
	// release ends whatever works for the stream.
	release func()
	// changed wakes a Read that is waiting.
	changed chan struct{}
	unread  []byte

	mu        sync.Mutex
	owed      []Piece
	owedBytes int
	ended     bool
}

// Owe adds a piece, which holds on to about size bytes until it is read.
func (s *Stream) Owe(size int, piece Piece) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owedBytes += size; s.owedBytes > maxOwedBytes {
		s.ended = true
	}
	if !s.ended {
		s.owed = append(s.owed, piece)
	}
	s.wake()
}

// End adds nothing more. The client still gets what it is owed.
func (s *Stream) End() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.wake()
}

// Open reports whether there is any point in owing more.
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

// Pending returns the bytes of all that has happened so far, possibly none, and never waits for more.
// With the last of them it returns [io.EOF].
func (s *Stream) Pending() (data []byte, err error) {
	if err := s.request.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	owed, ended := s.owed, s.ended
	s.owed, s.owedBytes = nil, 0
	s.mu.Unlock()

	for _, piece := range owed {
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

// Close may be called while a Read is waiting.
func (s *Stream) Close() error {
	s.End()
	s.release()
	return nil
}
