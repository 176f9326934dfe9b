package pgtest

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Relay is a TCP proxy to a database. A test can cut it, while other clients still reach the database.
type Relay struct {
	URL string

	mu sync.Mutex
	// open is canceled when the relay is cut, which closes every connection.
	open context.Context
	cut  context.CancelFunc
}

// NewRelay listens on loopback until the test ends.
func NewRelay(t testing.TB, database string) *Relay {
	config, err := pgx.ParseConfig(database)
	must(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener := listen(t)
	r := &Relay{URL: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", config.User, listener.Addr(), config.Database)}
	r.Restore()
	var running sync.WaitGroup
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			running.Go(func() { r.serve(client, network, address) })
		}
	})
	t.Cleanup(func() {
		must(t, listener.Close())
		r.Cut()
		running.Wait()
	})
	return r
}

// Cut closes the relay's connections, and closes each new connection until Restore is called.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut()
}

// Restore lets connections through again.
func (r *Relay) Restore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open, r.cut = context.WithCancel(context.Background())
}

func (r *Relay) serve(client net.Conn, network, address string) {
	defer func() { _ = client.Close() }()
	r.mu.Lock()
	ctx, end := context.WithCancel(r.open)
	r.mu.Unlock()
	defer end()
	server, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // It ends when either side closes.
		end()
	}
	go pass(server, client)
	go pass(client, server)
	<-ctx.Done()
}
