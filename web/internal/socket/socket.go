// Package socket carries a live page's messages and updates over a WebSocket.
package socket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/a-h/templ"
	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"oplab/web/internal/address"
	"oplab/web/internal/memory"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
)

const (
	// A page may send messageBurst messages at once, and then messageRate a second.
	messageRate, messageBurst = 20, 40
	// sendTimeout drops a browser that has stopped reading. The browser connects again, and gets the whole page.
	sendTimeout = 10 * time.Second
	// pingEvery keeps proxies from closing a quiet socket, and finds browsers that have gone.
	pingEvery = 45 * time.Second
)

// Page is what a socket serves. [page.Page] is one.
type Page interface {
	// Run sends updates until ctx ends or the page has no more.
	Run(ctx context.Context, send page.SendFunc)
	// Handle carries out a message. Its error is shown to the visitor as a notice.
	Handle(protocol.Message) error
}

// Socket is the connection to one page.
type Socket struct {
	conn    *websocket.Conn
	subPath address.SubPath
	quota   *memory.Quota
}

// Accept upgrades a request. If it returns an error, it has answered the request. Otherwise the socket must be closed.
func Accept(w http.ResponseWriter, r *http.Request, subPath address.SubPath) (*Socket, error) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		CompressionMode: websocket.CompressionNoContextTakeover,
	})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(protocol.MaxShortMessage)
	return &Socket{conn: conn, subPath: subPath, quota: memory.Unlimited()}, nil
}

// AllowLongMessages raises the limit on a message's size, and charges each long message to a session's quota.
func (s *Socket) AllowLongMessages(quota *memory.Quota) {
	s.conn.SetReadLimit(protocol.MaxLongMessage)
	s.quota = quota
}

// Close ends the connection at once. It may be called more than once, from any goroutine.
func (s *Socket) Close() { _ = s.conn.CloseNow() }

// Refuse closes the socket with a reason, which the page shows while it tries again.
// Refusing the handshake would not do, because a browser tells a page nothing about that.
func (s *Socket) Refuse(reason error) {
	_ = s.conn.Close(websocket.StatusPolicyViolation, reason.Error()) // The page has gone either way.
}

// Serve runs a page until it has no more updates, the browser leaves, or ctx ends.
func (s *Socket) Serve(ctx context.Context, p Page) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() {
		defer cancel()
		p.Run(ctx, s.Send)
	})
	running.Go(func() {
		defer cancel()
		s.keepAlive(ctx)
	})

	limiter := rate.NewLimiter(messageRate, messageBurst)
	for limiter.Wait(ctx) == nil {
		_, body, err := s.conn.Reader(ctx)
		if err != nil || s.receive(ctx, body, p) != nil {
			return
		}
	}
}

// keepAlive returns when a ping has failed, or ctx has ended.
func (s *Socket) keepAlive(ctx context.Context) {
	pings := time.Tick(pingEvery)
	for err := error(nil); err == nil; {
		select {
		case <-pings:
			limited, cancel := context.WithTimeout(ctx, sendTimeout)
			err = s.conn.Ping(limited)
			cancel()
		case <-ctx.Done():
			return
		}
	}
}

// receive deals with one message. Its error means that the socket has failed.
func (s *Socket) receive(ctx context.Context, body io.Reader, p Page) error {
	data, release, err := s.quota.Read(body)
	defer release()
	if errors.As(err, new(memory.FullError)) {
		s.sendNotice(ctx, fmt.Sprintf("That text was not taken, because %v.", err))
		_, err = io.Copy(io.Discard, body)
		return err
	}
	if err != nil {
		return err
	}
	message, err := protocol.Decode(data)
	if err == nil {
		err = p.Handle(message)
	}
	if err != nil {
		s.sendNotice(ctx, err.Error())
	}
	return nil
}

func (s *Socket) sendNotice(ctx context.Context, notice string) {
	_ = s.Send(ctx, protocol.Update{Notice: notice}) // A failed write closes the socket, which ends Serve.
}

// Send writes one update. It is safe for concurrent use.
func (s *Socket) Send(ctx context.Context, update protocol.Update) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	update.URL = s.subPath.Before(update.URL)
	update.Load = s.subPath.Before(update.Load)
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false) // The JSON is mostly HTML, and is never put in a page as it is.
	if err := encoder.Encode(update); err != nil {
		return err
	}
	return s.conn.Write(ctx, websocket.MessageText, buffer.Bytes())
}
