package certmanager

import (
	"errors"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

const (
	checkEvery = 5 * time.Second
	checkFor   = time.Minute
	timedOut   = 124
)

// startupCheck runs in the Job that Helm waits for. So when helm install has finished, the webhook works.
func startupCheck() *loop.Program {
	return &loop.Program{
		Name:  "cert-manager-startupapicheck",
		Image: observe.Image{Repository: images + "startupapicheck"},
		Logs:  klog("cert-manager.startupapicheck.checkAPI"),
		Prepare: func(c *loop.Context) (time.Duration, error) {
			err := tryRequest(c)
			if err == nil {
				c.Print("The cert-manager API is ready")
				c.Exit(0, "")
				return 0, nil
			}
			c.Log("info", "Not ready", "err", err.Error())
			if c.Uptime() >= checkFor {
				c.Exit(timedOut, err.Error())
			}
			return checkEvery, nil
		},
	}
}

// tryRequest sends a CertificateRequest as a dry run, which needs the CRD and both webhooks.
func tryRequest(c *loop.Context) error {
	if !c.Serves(object.ResourceOf[request]()) {
		return errors.New("the cert-manager CRDs are not yet installed on the Kubernetes API server")
	}
	key, err := pki.NewKey(c.Chance(), pki.ECDSA, 256)
	if err != nil {
		return err
	}
	r := &request{ObjectMeta: metav1.ObjectMeta{Namespace: c.Pod().Namespace, GenerateName: "cmapichecker-"}}
	r.Spec.IssuerRef.Name = "cmapichecker"
	if r.Spec.Request, err = (certificateSpec{DNSNames: []string{"example.com"}}).signingRequest(key); err != nil {
		return err
	}
	err = c.DryRun(r)
	switch {
	case err != nil && strings.Contains(err.Error(), "x509"):
		return errors.New("the cert-manager webhook CA bundle is not injected yet")
	case err != nil && strings.Contains(err.Error(), "failed calling webhook"):
		return errors.New("the cert-manager webhook deployment is not ready yet")
	}
	return err
}
