package web

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
)

// cable stands for the network between browsers and an address, behind which servers come and go.
type cable struct {
	URL    string
	server atomic.Pointer[Server]
	conns  sync.Map
}

func plugIn(t *testing.T, server *Server) *cable {
	c := &cable{}
	c.server.Store(server)
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if server := c.server.Load(); server != nil {
			server.ServeHTTP(w, r)
		} else {
			panic(http.ErrAbortHandler)
		}
	}))
	site.Config.ConnState = func(conn net.Conn, _ http.ConnState) { c.conns.Store(conn, true) }
	site.Start()
	t.Cleanup(site.Close)
	c.URL = site.URL
	return c
}

// cut drops every connection, and answers none until there is a server again. It returns the one that there was.
func (c *cable) cut() *Server {
	server := c.server.Swap(nil)
	for conn := range c.conns.Range {
		_ = conn.(net.Conn).Close()
	}
	return server
}
