package web

import (
	"net/http"
	"regexp"
)

// kioskSandbox is a content policy that leaves out allow-downloads, allow-modals and allow-popups. So the browser
// itself refuses downloads, new windows, and dialogs such as Print or "Leave this page?".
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

// linkOut matches only markup of ours and of a lesson's, since all other text has been escaped.
var linkOut = regexp.MustCompile(`<a href="(?:[a-zA-Z][a-zA-Z0-9+.-]*:|//)[^>]*>`)

func withoutLinksOut(html []byte) []byte { return linkOut.ReplaceAll(html, []byte("<a>")) }
