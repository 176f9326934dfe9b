package kubeconfig

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/transport"

	"oplab/web/internal/memory"
	"oplab/web/internal/secrets"
	"oplab/web/internal/session"
)

// SplitPath returns the digest in a path under [APIRoot], and the rest of the path, which is for the cluster.
func SplitPath(path string) (digest, rest string) {
	digest, rest, _ = strings.Cut(strings.TrimPrefix(path, APIRoot+"/"), "/")
	return digest, "/" + rest
}

// ServeHTTP relays a request under [APIRoot] to the cluster that its path names.
func (c *Connections) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	digest, path := SplitPath(r.URL.Path)
	connection := c.Find(digest)
	if connection == nil {
		const message = "this kubeconfig has expired or been revoked; press Connect in the lab for another"
		Refuse(w, http.StatusUnauthorized, message)
		return
	}
	r = forCluster(r, digest, path)
	if token, has := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); has && !connection.Issued(token) {
		Refuse(w, http.StatusUnauthorized, "Unauthorized")
		return
	}
	err := connection.Serve(r.Context(), func(ctx context.Context) {
		proxyTo(connection).ServeHTTP(w, r.WithContext(ctx))
	})
	switch {
	case errors.Is(err, session.ErrTooManyRequests):
		Refuse(w, http.StatusTooManyRequests, err.Error())
	case err != nil:
		Refuse(w, http.StatusServiceUnavailable, err.Error())
	}
}

// forCluster returns the request as the cluster is to get it. The connection's secret becomes no token at all, which
// is how a cluster knows its administrator. Any other credential must pass there as a ServiceAccount's token.
func forCluster(r *http.Request, digest, path string) *http.Request {
	_, password, _ := r.BasicAuth()
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	credential := cmp.Or(password, bearer, r.Header.Get(secretHeader))

	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = path, ""
	r.Header.Del(secretHeader)
	if r.Header.Get(transport.ImpersonateUserHeader) == placeholderUser {
		r.Header.Del(transport.ImpersonateUserHeader)
	}
	r.Header.Del("Authorization")
	if secrets.Digest(credential) != digest {
		r.Header.Set("Authorization", "Bearer "+credential)
	}
	return r
}

func proxyTo(connection *session.Connection) http.Handler {
	return &httputil.ReverseProxy{
		Transport:     connection,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0), // A client that ends its watch is not an error.
		Rewrite: func(p *httputil.ProxyRequest) {
			// The proxy drops any header that the Connection header names. A request that lost this header would be
			// the administrator's.
			if token, has := p.In.Header["Authorization"]; has {
				p.Out.Header["Authorization"] = token
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			code := int32(http.StatusBadRequest)
			if errors.As(err, new(memory.FullError)) {
				code = http.StatusTooManyRequests
			}
			Refuse(w, code, err.Error())
		},
	}
}

var reasons = map[int32]metav1.StatusReason{
	http.StatusBadRequest:         metav1.StatusReasonBadRequest,
	http.StatusUnauthorized:       metav1.StatusReasonUnauthorized,
	http.StatusTooManyRequests:    metav1.StatusReasonTooManyRequests,
	http.StatusServiceUnavailable: metav1.StatusReasonServiceUnavailable,
}

// Refuse answers with a Kubernetes Status, which clients print as the API server's error.
func Refuse(w http.ResponseWriter, code int32, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{ // A client that has left needs no answer.
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Code:     code,
		Reason:   reasons[code],
		Message:  message,
	})
}
