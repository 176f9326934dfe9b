package kubectl

import (
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/transport"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	"oplab/sim/shell/internal/command"
)

// showRequests implements -v. It uses client-go's own debugging transport, with a logger for this command alone.
func showRequests(k *client) {
	const requests, bodies = 6, 8
	if k.verbosity < requests {
		return
	}
	k.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		logger := textlogger.NewLogger(textlogger.NewConfig(
			textlogger.Verbosity(k.verbosity), textlogger.Output(k.Stderr), textlogger.FixedTime(k.Clock.Now().UTC()),
		))
		if k.verbosity >= bodies && r.Body != nil {
			logger.Info("Request Body", "body", readable(peek(&r.Body)))
		}
		debugging := transport.NewDebuggingRoundTripper(next, transport.DebugByContext)
		response, err := debugging.RoundTrip(r.WithContext(klog.NewContext(r.Context(), logger)))
		if query := r.URL.Query(); k.verbosity >= bodies && err == nil && !query.Has("watch") && !query.Has("follow") {
			logger.Info("Response Body", "body", readable(peek(&response.Body)))
		}
		return response, err
	})
}

func readable(body []byte) string {
	if strings.HasPrefix(string(body), "k8s\x00") || !utf8.Valid(body) {
		return "(protobuf)"
	}
	return string(body)
}

// limitStreams implements --request-timeout. It affects only watches and followed logs, as nothing else takes time.
func limitStreams(k *client, flag string) error {
	timeout, err := clientcmd.ParseTimeout(flag)
	if err != nil || timeout == 0 {
		return err
	}
	k.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		r.Header.Set(command.UntilHeader, k.Clock.Now().Add(timeout).Format(time.RFC3339Nano))
		return next.RoundTrip(r)
	})
	return nil
}
