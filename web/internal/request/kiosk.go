package request

import (
	"crypto/rand"
	"net/http"
	"regexp"

	"oplab/web/internal/app"
	"oplab/web/internal/mode"
	"oplab/web/internal/views"
)

const (
	// KioskCookie holds the token of the visitor who is at the screen.
	KioskCookie = "oplab-kiosk"
	// OwnDeviceCookie marks a browser that has taken work away from a kiosk. That browser gets the whole site.
	OwnDeviceCookie = "oplab-own"
)

// IsKiosk reports whether a browser gets the kiosk's pages.
func IsKiosk(a *app.App, r *http.Request) bool {
	return a.Kiosk != nil && len(r.CookiesNamed(OwnDeviceCookie)) == 0
}

// IsKioskScreen reports whether a browser has shown the kiosk's pages before, unlike a phone that has just arrived.
func IsKioskScreen(r *Request) bool {
	return IsKiosk(r.App, r.R) && len(r.R.CookiesNamed(KioskCookie)) > 0
}

// EnterKiosk makes the visitor the guest at a kiosk's screen. An empty token starts a new visitor.
func EnterKiosk(r *Request, token string) {
	if token == "" {
		token = rand.Text()
		r.SetCookie(KioskCookie, "/", token, 0)
	}
	becomeGuest(r, token)
	view := views.Kiosk{Guest: r.Learner, Lessons: r.App.Kiosk.Lessons(r.Course), Idle: r.App.Kiosk.Idle}
	if origins := r.App.Site.Reachable(r.R); len(origins) > 0 {
		view.Origin = origins[0]
	}
	r.Mode = &mode.Kiosk{
		View:        view,
		DropVisitor: func() { _ = r.App.Guests.Drop(view.Guest) }, // Nothing of a guest is saved, so this cannot fail.
	}
}

// kioskSandbox is a content policy that leaves out allow-downloads, allow-modals and allow-popups. The browser itself
// therefore refuses downloads, new windows, and dialogs such as Print or "Leave this page?".
const kioskSandbox = "sandbox allow-scripts allow-same-origin allow-forms"

// kioskResponse adds a kiosk's headers to a response, whichever handler writes it.
type kioskResponse struct {
	http.ResponseWriter
	// front is the path of the page that starts over.
	front       string
	wroteHeader bool
}

func (w *kioskResponse) WriteHeader(status int) {
	w.wroteHeader = true
	w.Header().Add("Content-Security-Policy", kioskSandbox)
	if status >= http.StatusBadRequest {
		// An error page has no script to count the idle time, and nobody may be there to press anything.
		w.Header().Set("Refresh", "10; url="+w.front)
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *kioskResponse) Write(data []byte) (int, error) {
	if !w.wroteHeader {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(data)
}

// Unwrap lets a WebSocket take over the connection.
func (w *kioskResponse) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// linkOut matches only our own markup and a lesson's, because all other text has been escaped.
var linkOut = regexp.MustCompile(`<a href="(?:[a-zA-Z][a-zA-Z0-9+.-]*:|//)[^>]*>`)

func withoutLinksOut(html []byte) []byte { return linkOut.ReplaceAll(html, []byte("<a>")) }
