package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"

	"github.com/coder/websocket"

	"oplab/web/internal/views"
)

// browser holds a learner's cookie, and the IP address that the server should see for them.
type browser struct {
	site   string
	client *http.Client
	header http.Header
}

func newBrowser(site string, number int) browser {
	jar, _ := cookiejar.New(nil) // New never fails.
	// The address is only a header's value. Its range is reserved for benchmarks.
	address := fmt.Sprintf("198.18.%d.%d", number>>8&0xff, number&0xff)
	return browser{
		site:   site,
		client: &http.Client{Jar: jar, Transport: &http.Transport{}},
		header: http.Header{"X-Forwarded-For": {address}},
	}
}

// dial loads a step's page and opens its socket. It loads no static files, because a browser would have cached them.
func (b browser) dial(ctx context.Context, at start) (*websocket.Conn, error) {
	if _, err := fetch(ctx, b.client, b.site+views.StepURL(at.lesson, at.step), b.header); err != nil {
		return nil, err
	}
	return b.connect(ctx, at)
}

// connect opens a step's socket.
func (b browser) connect(ctx context.Context, at start) (*websocket.Conn, error) {
	url := b.site + "/live/" + at.lesson.ID + "/" + at.lesson.Steps[at.step].ID.Value
	options := &websocket.DialOptions{
		HTTPClient:      b.client,
		HTTPHeader:      b.header,
		CompressionMode: websocket.CompressionNoContextTakeover,
	}
	conn, _, err := websocket.Dial(ctx, url, options) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return conn, nil
}

// fetch returns the body at a URL. Any status other than 200 is an error. header may be nil.
func fetch(ctx context.Context, client *http.Client, url string, header http.Header) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if header != nil {
		request.Header = header.Clone()
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("a page answered %s", response.Status)
	}
	return string(body), err
}
