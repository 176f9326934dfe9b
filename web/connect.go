package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

// apiRoot is where every connected cluster's API is. The secret says which cluster.
const apiRoot = "/k8s"

// serveKubeconfig opens a new connection to the learner's cluster.
func (s *Server) serveKubeconfig(v *visit, session *live.Session) error {
	server, err := url.Parse(s.origin(v) + apiRoot)
	if err != nil {
		return refusal{http.StatusBadRequest, "The address that this page was opened at cannot go in a kubeconfig."}
	}
	secret, ok := s.learners.Connect(session)
	if !ok {
		return notFound("This cluster cannot be connected to.")
	}
	if err := v.take(keyOfConnection(secret)); err != nil {
		return err
	}
	const name = "oplab"
	// Over plain HTTP, client-go sends none of a user's credentials, but Go sends those of the address.
	// They travel in a header, so no log of paths has the secret.
	if server.Scheme == "http" {
		server.User = url.UserPassword(name, secret)
	}
	data, err := clientcmd.Write(api.Config{
		Clusters:  map[string]*api.Cluster{name: {Server: server.String()}},
		AuthInfos: map[string]*api.AuthInfo{name: {Token: secret}},
		Contexts:  map[string]*api.Context{name: {Cluster: name, AuthInfo: name}}, CurrentContext: name,
	})
	if err == nil {
		sendDownload(v.w, "oplab.kubeconfig", data)
	}
	return err
}

// serveAPI relays a request from a learner's own tools. No cookie counts here.
func (s *Server) serveAPI(v *visit) error {
	// A watch outlasts the server's timeout. A writer that has no deadline needs no other.
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(live.ConnectionLifetime))
	_, password, _ := v.r.BasicAuth()
	secret := cmp.Or(password, strings.TrimPrefix(v.r.Header.Get("Authorization"), "Bearer "))
	switch err := v.goToHolder(keyOfConnection(secret)); {
	case err == nil:
		relay(v.w, v.r, s.learners.Connection(store.Digest(secret)))
	case !errors.Is(err, errForwarded):
		refuseAPI(v.w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable, err.Error())
	}
	return nil
}

func relay(w http.ResponseWriter, r *http.Request, connection *live.Connection) {
	if connection == nil {
		refuseAPI(w, http.StatusUnauthorized, metav1.StatusReasonUnauthorized, "this kubeconfig has expired or been revoked; press Connect in the lab for another")
		return
	}
	proxy := &httputil.ReverseProxy{
		Transport: connection, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0), // A client that ends its watch is no error.
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Path, p.Out.URL.RawPath = cmp.Or(strings.TrimPrefix(p.In.URL.Path, apiRoot), "/"), ""
			p.Out.Header.Del("Authorization")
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
