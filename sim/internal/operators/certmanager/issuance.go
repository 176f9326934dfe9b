package certmanager

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/pki"
)

// issue takes the next step of an issuance. The steps create a key, then a request, and then write the Secret.
// The result of each step is stored before the next step begins, so a restarted controller can continue.
func (p *pass) issue() (loop.Result, error) {
	keys := p.keySecrets()
	if len(keys) == 0 {
		return p.makeKey()
	}
	keySecret := keys[0]
	key, err := pki.ParseKey(keySecret.Data[corev1.TLSPrivateKeyKey])
	if err != nil || p.cert.Spec.PrivateKey.RotationPolicy != "Never" && len(p.cert.Spec.keyDifferences(key)) > 0 {
		// The key is broken, or the spec has changed since it was made. The next reconcile makes another key.
		return loop.Result{}, p.c.Delete(keySecret)
	}
	p.next.Status.NextPrivateKeySecretName = keySecret.Name
	if err := p.save(); err != nil {
		return loop.Result{}, err
	}

	r := p.request(p.cert.Status.Revision + 1)
	if r == nil {
		return p.makeRequest(keySecret.Name, key)
	}
	outcome := r.Status.Conditions.Get(ready)
	began := p.cert.Status.Conditions.Get(issuing).LastTransitionTime
	csr, err := x509.ParseCertificateRequest(pki.Decode(r.Spec.Request))
	failedAt := r.Status.FailureTime
	outdated := err != nil || !pki.Matches(key, csr.PublicKey) || len(p.cert.Spec.differences(r)) > 0
	failedEarlier := !failedAt.IsZero() && failedAt.Before(&began)
	switch {
	case outdated || failedEarlier:
		// A request is never changed or tried again. The next reconcile creates a new request.
		return kit.Act("a request", "an old one", "replace", "delete "+r.Name, "dropped "+r.Name, p.c.Delete(r))
	case !failedAt.IsZero():
		return p.fail(outcome.Reason,
			"The certificate request has failed to complete and will be retried: "+outcome.Message)
	case outcome.Status != metav1.ConditionTrue:
		// The signer has not finished. When it changes the request, that causes another reconcile.
		return kit.Wait("a signature", "none yet"), nil
	}
	return p.finish(r, key)
}

func (p *pass) keySecrets() []*corev1.Secret {
	return slices.DeleteFunc(object.Owned[corev1.Secret](p.c, p.cert.UID), func(s *corev1.Secret) bool {
		return s.Labels[labelNextKey] != "true"
	})
}

// makeKey stores the new key in a temporary Secret.
// The certificate that is in use keeps its own key until the new certificate is signed.
func (p *pass) makeKey() (loop.Result, error) {
	var old, key crypto.Signer
	if p.secret != nil {
		old, _ = pki.ParseKey(p.secret.Data[corev1.TLSPrivateKeyKey]) // A broken key is treated as a missing key.
	}
	events := p.c.From("cert-manager-certificates-key-manager")
	reuse := old != nil && p.cert.Spec.PrivateKey.RotationPolicy == "Never"
	if reuse {
		if changed := p.cert.Spec.keyDifferences(old); len(changed) > 0 {
			const format = "User intervention required: existing private key in Secret %q does not match " +
				"requirements on Certificate resource, mismatching fields: %v, but cert-manager cannot create " +
				"new private key as the Certificate's .spec.privateKey.rotationPolicy is unset or set to Never. " +
				"To allow cert-manager to create a new private key you can set .spec.privateKey.rotationPolicy " +
				"to 'Always' (this will result in the private key being regenerated every time a cert is renewed) "
			events.Warn(p.cert, "CannotRegenerateKey", format, p.secret.Name, changed)
			return kit.Wait("a new key", "not allowed"), p.save()
		}
		key = old
	}
	// The lab builds RSA keys from a small pool of primes, so a new key may equal the old key. If so, try again.
	for key == nil || !reuse && old != nil && pki.Matches(key, old.Public()) {
		var err error
		algorithm, bits := p.cert.Spec.keyShape()
		if key, err = pki.NewKey(p.c.Chance(), algorithm, bits); err != nil {
			return p.fail("NotSimulated", "oplab: "+err.Error())
		}
	}
	text, err := pki.EncodeKey(key, true)
	keySecret := &corev1.Secret{
		ObjectMeta: kit.Child(p.cert, "", labels.Set{labelNextKey: "true", labelManaged: "true"}),
		Data:       map[string][]byte{corev1.TLSPrivateKeyKey: text},
	}
	keySecret.GenerateName = p.cert.Name + "-"
	err = cmp.Or(err, p.c.Create(keySecret))
	if err == nil && reuse {
		events.Event(p.cert, "Reused", "Reusing private key stored in existing Secret resource %q", p.secret.Name)
	} else if err == nil {
		events.Event(p.cert, "Generated", "Stored new private key in temporary Secret resource %q", keySecret.Name)
	}
	name := keySecret.Name
	return kit.Act("a private key", "none", "make one", "create "+name, "stored a key in "+name, err)
}

func (p *pass) makeRequest(keySecret string, key crypto.Signer) (loop.Result, error) {
	spec := p.cert.Spec
	revision := strconv.Itoa(p.cert.Status.Revision + 1)
	csr, err := spec.signingRequest(key)
	if err != nil {
		return p.fail("Failed", err.Error())
	}
	name := p.cert.Name + "-" + revision
	r := &request{ObjectMeta: kit.Child(p.cert, name, p.cert.Labels)}
	r.Annotations = map[string]string{
		annotationCertificate: p.cert.Name,
		annotationRevision:    revision,
		annotationKeySecret:   keySecret,
	}
	r.Spec.Request = csr
	r.Spec.IssuerRef = spec.IssuerRef
	r.Spec.Duration = spec.Duration
	r.Spec.IsCA = spec.IsCA
	r.Spec.Usages = spec.Usages

	events := p.c.From("cert-manager-certificates-request-manager")
	if err = p.c.Create(r); err != nil {
		events.Warn(p.cert, "RequestFailed", "Failed to create CertificateRequest: %v", err)
	} else {
		events.Event(p.cert, "Requested", "Created new CertificateRequest resource %q", name)
	}
	return kit.Act("a request", "none", "ask", "create "+name, "asked for a signature with "+name, err)
}

// finish writes the signed certificate into the Secret, and ends the issuance.
func (p *pass) finish(r *request, key crypto.Signer) (loop.Result, error) {
	secretName := p.cert.Spec.SecretName
	text, err := pki.EncodeKey(key, p.cert.Spec.PrivateKey.Encoding == "PKCS8")
	err = cmp.Or(err, p.store(r.Status.Certificate, text, r.Status.CA))
	if err == nil {
		status := &p.next.Status
		status.Conditions.Remove(issuing)
		status.Revision = revisionOf(r)
		status.LastFailureTime = metav1.Time{}
		status.FailedIssuanceAttempts = 0
		err = p.save()
	}
	if err == nil {
		events := p.c.From("cert-manager-certificates-issuing")
		events.Event(p.cert, issuing, "The certificate has been successfully issued")
	}
	did := "put it in the Secret " + secretName
	return kit.Act("a certificate", "a signed one", "store it", "write "+secretName, did, err)
}

func (p *pass) fail(reason, message string) (loop.Result, error) {
	p.setCondition(kit.When(issuing, false, reason, message))
	p.next.Status.LastFailureTime = p.c.Timestamp()
	p.next.Status.FailedIssuanceAttempts++
	p.c.From("cert-manager-certificates-issuing").Warn(p.cert, reason, "%s", message)
	return loop.Result{RequeueAfter: time.Second}, p.save()
}
