package address

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// SubPath is where the site's root is, such as "/lab", or empty. Routes and views know nothing of it:
// it is removed from each request, and added to each address that goes out.
type SubPath string

// strip leaves alone a path from which a proxy has removed the sub-path already.
func (p SubPath) strip(u *url.URL) {
	if rest, has := strings.CutPrefix(u.Path, string(p)); has && (rest == "" || rest[0] == '/') {
		u.Path = cmp.Or(rest, "/")
		u.RawPath = strings.TrimPrefix(u.RawPath, string(p))
	}
}

// Before puts the sub-path before a path. An empty path stays empty.
func (p SubPath) Before(path string) string {
	if path == "" {
		return ""
	}
	return string(p) + path
}

// ownAddress matches only our own markup and a lesson's, because the quotes in all other text have been escaped.
var ownAddress = regexp.MustCompile(`( (?:href|src|action|data-socket|data-orders)=")(/[^/])`)

// InPage puts the sub-path before each of the site's own addresses in some HTML.
func (p SubPath) InPage(html []byte) []byte {
	if p == "" {
		return html
	}
	return ownAddress.ReplaceAll(html, []byte("${1}"+p+"${2}"))
}
