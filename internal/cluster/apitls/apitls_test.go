package apitls

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnePortServesPlainHTTPAndTLSForOneName(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if !Enabled(r) {
			t.Error("the request is not marked")
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Listener = Enable(server.Config, server.Listener)
	server.Start()
	defer server.Close()

	authority, err := Authority()
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(authority) {
		t.Fatalf("there is no usable authority: %v", err)
	}
	get := func(scheme string, config *tls.Config) error {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
		response, err := client.Get(scheme + "://" + server.Listener.Addr().String())
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	if err := get("http", nil); err != nil {
		t.Errorf("plain HTTP failed: %v", err)
	}
	if err := get("https", &tls.Config{ServerName: ServerName, RootCAs: roots}); err != nil {
		t.Errorf("TLS failed: %v", err)
	}
	// The client accepts any certificate, so only the server can refuse this request.
	if get("https", &tls.Config{ServerName: "other.invalid", InsecureSkipVerify: true}) == nil {
		t.Error("TLS was served for another name")
	}
}
