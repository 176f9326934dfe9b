package kubectl

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubectl/pkg/cmd/certificates"
	"k8s.io/kubectl/pkg/scheme"
)

func certificateCommand(k *client) *cobra.Command {
	k.intercept(dropApprovalTime)
	return certificates.NewCmdCertificate(k, k.streams)
}

// dropApprovalTime removes the wall clock's time from the condition that kubectl certificate adds.
// The API server then fills in the cluster's time.
func dropApprovalTime(r *http.Request, next http.RoundTripper) (*http.Response, error) {
	if r.Method != http.MethodPut || !strings.HasSuffix(r.URL.Path, "/approval") {
		return next.RoundTrip(r)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	var request certificatesv1.CertificateSigningRequest
	if err := runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, &request); err != nil {
		return nil, err
	}
	for i, condition := range request.Status.Conditions {
		if condition.LastTransitionTime.IsZero() { // A stored condition has this time too.
			request.Status.Conditions[i].LastUpdateTime = metav1.Time{}
		}
	}
	if body, err = json.Marshal(request); err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	r.Header.Set("Content-Type", runtime.ContentTypeJSON)
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
	return next.RoundTrip(r)
}
