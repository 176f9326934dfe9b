package webtest

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"oplab/internal/lesson/play"
	"oplab/web/internal/request"
)

// Visitor is a browser with cookies and no JavaScript. Copies of a visitor share its cookies.
type Visitor struct {
	T testing.TB
	// Site is the server's URL. Cookies ignore the port, so a visitor who is given another Site keeps them.
	Site   string
	Client *http.Client
}

// Response is an HTTP response whose body has been read.
type Response struct {
	*http.Response
	Text string
}

// NewVisitor returns a visitor who has no cookies.
func NewVisitor(t testing.TB, site string) Visitor {
	jar, err := cookiejar.New(nil)
	Must(t, err)
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return Visitor{T: t, Site: site, Client: &http.Client{Jar: jar, Transport: transport}}
}

// Visit serves a handler until the test ends, and returns its first visitor.
func Visit(t testing.TB, handler http.Handler) Visitor { return NewVisitor(t, Listen(t, handler)) }

// WithToken gives the visitor the cookie of the learner who has a token.
func (v Visitor) WithToken(token string) Visitor {
	site, err := url.Parse(v.Site)
	Must(v.T, err)
	v.Client.Jar.SetCookies(site, []*http.Cookie{{Name: request.LearnerCookie, Value: token}})
	return v
}

// Request sends a request, and follows any redirects. header is empty, or has one header's name and value.
func (v Visitor) Request(method, path, body string, header ...string) Response {
	v.T.Helper()
	r, err := http.NewRequestWithContext(v.T.Context(), method, v.Site+path, strings.NewReader(body))
	Must(v.T, err)
	if len(header) == 2 {
		r.Header.Set(header[0], header[1])
	}
	response, err := v.Client.Do(r)
	Must(v.T, err)
	defer func() { Must(v.T, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	Must(v.T, err)
	return Response{Response: response, Text: string(text)}
}

// Get is [Visitor.Request] for a GET.
func (v Visitor) Get(path string, header ...string) Response {
	v.T.Helper()
	return v.Request(http.MethodGet, path, "", header...)
}

// Post submits a form, which is already URL-encoded.
func (v Visitor) Post(path, form string) Response {
	v.T.Helper()
	return v.Request(http.MethodPost, path, form, "Content-Type", "application/x-www-form-urlencoded")
}

// SaveFile saves a file in an open lesson, as the editor does.
func (v Visitor) SaveFile(lesson, name, text string) Response {
	v.T.Helper()
	return v.Request(http.MethodPut, "/workspace/"+lesson+"/file?path="+name, text)
}

// PrivateLink makes the visitor's private link, and returns its path.
func (v Visitor) PrivateLink() string {
	v.T.Helper()
	return Find(v.T, v.Post("/progress/link", "").Text, `/progress/link/\w+`)
}

// Dial opens the socket at a path. The socket is closed when the test ends.
func (v Visitor) Dial(path string) Socket {
	v.T.Helper()
	options := &websocket.DialOptions{HTTPClient: v.Client}
	conn, _, err := websocket.Dial(v.T.Context(), v.Site+path, options) //nolint:bodyclose // Dial owns the body.
	Must(v.T, err)
	conn.SetReadLimit(-1)
	v.T.Cleanup(func() { _ = conn.CloseNow() })
	return Socket{Conn: conn, t: v.T}
}

// Connect opens the socket of a step, without loading the step's page. A query may follow the step's id.
func (v Visitor) Connect(lesson, step string) Socket {
	v.T.Helper()
	s := v.Dial("/live/" + lesson + "/" + step)
	s.Step, _, _ = strings.Cut(step, "?")
	return s
}

// OpenStep loads a step's page, and opens its socket.
func (v Visitor) OpenStep(lesson, step string) Socket {
	v.T.Helper()
	v.Get("/lessons/" + lesson + "/" + step)
	return v.Connect(lesson, step)
}

// OpenPlayground loads the playground's page, and opens its socket.
func (v Visitor) OpenPlayground() Socket {
	v.T.Helper()
	v.Get("/playground")
	return v.Connect(play.PlaygroundID, "play")
}

// StartWidget opens the socket of a widget's page, as that page does when its reader first touches it.
func (v Visitor) StartWidget(page string) Socket {
	v.T.Helper()
	lesson := Find(v.T, page, `data-lesson="([^"]+)"`)
	step := Find(v.T, page, `data-step="([^"]+)"`)
	query := html.UnescapeString(Find(v.T, page, `data-query="([^"]+)"`))
	return v.Connect(lesson, step+"?first&"+query)
}

// StartExam starts the exam of web/testdata/course, creates ConfigMaps in its first task, and returns that task's
// socket. The exam gives 25% for each of the ConfigMaps a and b.
func (v Visitor) StartExam(configMaps ...string) Socket {
	v.T.Helper()
	Find(v.T, v.Post("/exam", "").Text, "Two ConfigMaps")
	s := v.Connect(play.ExamID, "1")
	for _, name := range configMaps {
		s.Enter("kubectl create configmap " + name)
	}
	return s
}

// CreateClass submits the form for a new class.
func (v Visitor) CreateClass(form string) Teacher {
	v.T.Helper()
	page := v.Post("/teach", form)
	return Teacher{Visitor: v, Console: page.Request.URL.Path, Code: Find(v.T, page.Text, `id="class-code">([^<]+)`)}
}

// Join submits the form for joining a class.
func (v Visitor) Join(code, nickname string) Response {
	v.T.Helper()
	return v.Post("/join", url.Values{"code": {code}, "nickname": {nickname}}.Encode())
}
