package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/transport"

	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

// apiRoot is where every connected cluster's API is. The digest of the connection's secret follows it, and says
// which cluster is meant. The digest alone gives no access.
const apiRoot = "/k8s"

// Over plain HTTP, a kubeconfig impersonates nobodyElse, with the secret as an extra field. See [plainHTTPUser].
const (
	nobodyElse   = "oplab-admin"
	secretExtra  = "oplab-secret"
	secretHeader = transport.ImpersonateUserExtraHeaderPrefix + secretExtra
)

// serveAPI relays a request from a learner's own tools. No cookie counts here.
func (s *Server) serveAPI(v *visit) error {
	// A watch outlasts the server's timeout. A writer that has no deadline needs no other.
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(live.ConnectionLifetime))
	digest, path, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, apiRoot+"/"), "/")
	switch err := v.goToHolder(connectionKey + digest); {
	case err == nil:
		relay(v.w, forCluster(v.r, digest, "/"+path), s.learners.Connection(digest))
	case !errors.Is(err, errForwarded):
		refuseAPI(v.w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable, err.Error())
	}
	return nil
}

// forCluster returns the request as the cluster is to get it. The connection's secret becomes no token at all, which
// is how a cluster knows its administrator. Anything else must pass there as a ServiceAccount's token.
func forCluster(r *http.Request, digest, path string) *http.Request {
	_, password, _ := r.BasicAuth()
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	credential := cmp.Or(password, bearer, r.Header.Get(secretHeader))

	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = path, ""
	r.Header.Del(secretHeader)
	if r.Header.Get(transport.ImpersonateUserHeader) == nobodyElse {
		r.Header.Del(transport.ImpersonateUserHeader)
	}
	r.Header.Del("Authorization")
	if store.Digest(credential) != digest {
		r.Header.Set("Authorization", "Bearer "+credential)
	}
	return r
}

func relay(w http.ResponseWriter, r *http.Request, connection *live.Connection) {
	if connection == nil {
		refuseAPI(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "this kubeconfig has expired or been revoked; press Connect in the lab for another")
		return
	}
	if token, has := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); has && !connection.Issued(token) {
		refuseAPI(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "Unauthorized")
		return
	}
	proxy := &httputil.ReverseProxy{
		Transport: connection, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0), // A client that ends its watch is no error.
		Rewrite: func(p *httputil.ProxyRequest) {
			// The proxy drops any header that the Connection header names. Without this one, a request is the administrator's.
			if token, has := p.In.Header["Authorization"]; has {
				p.Out.Header["Authorization"] = token
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if _, noRoom := errors.AsType[live.RoomError](err); noRoom {
				refuseAPI(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, err.Error())
			} else {
				refuseAPI(w, http.StatusBadRequest, metav1.StatusReasonBadRequest, err.Error())
			}
		},
	}
	switch err := connection.Serve(r.Context(), func(ctx context.Context) { proxy.ServeHTTP(w, r.WithContext(ctx)) }); {
	case errors.Is(err, live.ErrTooManyRequests):
		refuseAPI(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, err.Error())
	case err != nil:
		refuseAPI(w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable, err.Error())
	}
}

func refuseAPI(w http.ResponseWriter, code int32, reason metav1.StatusReason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	sendJSON(w, metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message})
}
