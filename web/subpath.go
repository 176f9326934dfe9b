package web

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// subPath is where the site's root is, such as "/lab", or empty. Routes and views know nothing of it:
// it is taken off each request, and put on each address that goes out.
type subPath string

// strip leaves alone a path that a proxy has stripped already.
func (p subPath) strip(u *url.URL) {
	if rest, has := strings.CutPrefix(u.Path, string(p)); has && (rest == "" || rest[0] == '/') {
		u.Path, u.RawPath = cmp.Or(rest, "/"), strings.TrimPrefix(u.RawPath, string(p))
	}
}

// before keeps an empty path empty.
func (p subPath) before(path string) string {
	if path == "" {
		return ""
	}
	return string(p) + path
}

// ownAddress matches only markup of ours and of a lesson's, since the quotes in all other text have been escaped.
var ownAddress = regexp.MustCompile(`( (?:href|src|action|data-socket|data-orders)=")(/[^/])`)

func (p subPath) inPage(html []byte) []byte {
	if p == "" {
		return html
	}
	return ownAddress.ReplaceAll(html, []byte("${1}"+p+"${2}"))
}
