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

// issue takes the next step of an issuance: a key, a request, and then the Secret.
// Each is stored before the next begins, so a restarted controller goes on from there.
func (p *pass) issue() (loop.Result, error) {
	keys := p.keySecrets()
	if len(keys) == 0 {
		return p.makeKey()
	}
	holder := keys[0]
	key, err := pki.ParseKey(holder.Data[corev1.TLSPrivateKeyKey])
	if err != nil || p.cert.Spec.PrivateKey.RotationPolicy != "Never" && len(p.cert.Spec.keyDifferences(key)) > 0 {
		return loop.Result{}, p.c.Delete(holder)
	}
	p.next.Status.NextPrivateKeySecretName = holder.Name
	if err := p.save(); err != nil {
		return loop.Result{}, err
	}

	r := p.request(p.cert.Status.Revision + 1)
	if r == nil {
		return p.makeRequest(holder.Name, key)
	}
	outcome, began := r.Status.Conditions.Get(ready), p.cert.Status.Conditions.Get(issuing).LastTransitionTime
	csr, err := x509.ParseCertificateRequest(pki.Decode(r.Spec.Request))
	switch failedAt := r.Status.FailureTime; {
	case err != nil || !pki.Matches(key, csr.PublicKey) || len(p.cert.Spec.differences(r)) > 0 || !failedAt.IsZero() && failedAt.Before(&began):
		return kit.Act("a request", "an old one", "replace", "delete "+r.Name, "dropped "+r.Name, p.c.Delete(r))
	case !failedAt.IsZero():
		return p.fail(outcome.Reason, "The certificate request has failed to complete and will be retried: "+outcome.Message)
	case outcome.Status != metav1.ConditionTrue:
		return kit.Wait("a signature", "none yet"), nil
	}
	return p.finish(r, key)
}

func (p *pass) keySecrets() []*corev1.Secret {
	return slices.DeleteFunc(object.Owned[corev1.Secret](p.c, p.cert.UID), func(s *corev1.Secret) bool { return s.Labels[labelNextKey] != "true" })
}

// makeKey keeps the new key in a Secret of its own, so that the certificate in use stays whole until its successor is signed.
func (p *pass) makeKey() (loop.Result, error) {
	var old, key crypto.Signer
	if p.secret != nil {
		old, _ = pki.ParseKey(p.secret.Data[corev1.TLSPrivateKeyKey]) // A broken one is as good as none.
	}
	events, reuse := p.c.From("cert-manager-certificates-key-manager"), old != nil && p.cert.Spec.PrivateKey.RotationPolicy == "Never"
	if reuse {
		if changed := p.cert.Spec.keyDifferences(old); len(changed) > 0 {
			events.Warn(p.cert, "CannotRegenerateKey", "User intervention required: existing private key in Secret %q does not match requirements on "+
				"Certificate resource, mismatching fields: %v, but cert-manager cannot create new private key as the Certificate's "+
				".spec.privateKey.rotationPolicy is unset or set to Never. To allow cert-manager to create a new private key you can set "+
				".spec.privateKey.rotationPolicy to 'Always' (this will result in the private key being regenerated every time a cert is renewed) ", p.secret.Name, changed)
			return kit.Wait("a new key", "not allowed"), p.save()
		}
		key = old
	}
	for key == nil || !reuse && old != nil && pki.Matches(key, old.Public()) {
		var err error
		algorithm, bits := p.cert.Spec.keyShape()
		if key, err = pki.NewKey(p.c.Chance(), algorithm, bits); err != nil {
			return p.fail("NotSimulated", err.Error())
		}
	}
	text, err := pki.EncodeKey(key, true)
	holder := &corev1.Secret{
		ObjectMeta: kit.Child(p.cert, "", labels.Set{labelNextKey: "true", labelManaged: "true"}), Data: map[string][]byte{corev1.TLSPrivateKeyKey: text},
	}
	holder.GenerateName = p.cert.Name + "-"
	if err = cmp.Or(err, p.c.Create(holder)); err == nil && reuse {
		events.Event(p.cert, "Reused", "Reusing private key stored in existing Secret resource %q", p.secret.Name)
	} else if err == nil {
		events.Event(p.cert, "Generated", "Stored new private key in temporary Secret resource %q", holder.Name)
	}
	return kit.Act("a private key", "none", "make one", "create "+holder.Name, "stored a key in "+holder.Name, err)
}

func (p *pass) makeRequest(keySecret string, key crypto.Signer) (loop.Result, error) {
	spec, revision := p.cert.Spec, strconv.Itoa(p.cert.Status.Revision+1)
	csr, err := spec.signingRequest(key)
	if err != nil {
		return p.fail("Failed", err.Error())
	}
	name := p.cert.Name + "-" + revision
	r := &request{ObjectMeta: kit.Child(p.cert, name, p.cert.Labels)}
	r.Annotations = map[string]string{annotationCertificate: p.cert.Name, annotationRevision: revision, annotationKeySecret: keySecret}
	r.Spec.Request, r.Spec.IssuerRef, r.Spec.Duration, r.Spec.IsCA, r.Spec.Usages = csr, spec.IssuerRef, spec.Duration, spec.IsCA, spec.Usages

	events := p.c.From("cert-manager-certificates-request-manager")
	if err = p.c.Create(r); err != nil {
		events.Warn(p.cert, "RequestFailed", "Failed to create CertificateRequest: %v", err)
	} else {
		events.Event(p.cert, "Requested", "Created new CertificateRequest resource %q", name)
	}
	return kit.Act("a request", "none", "ask", "create "+name, "asked for a signature with "+name, err)
}

func (p *pass) finish(r *request, key crypto.Signer) (loop.Result, error) {
	text, err := pki.EncodeKey(key, p.cert.Spec.PrivateKey.Encoding == "PKCS8")
	if err = cmp.Or(err, p.store(r.Status.Certificate, text, r.Status.CA)); err == nil {
		status := &p.next.Status
		status.Conditions.Remove(issuing)
		status.Revision, status.LastFailureTime, status.FailedIssuanceAttempts = revisionOf(r), metav1.Time{}, 0
		if err = p.save(); err == nil {
			p.c.From("cert-manager-certificates-issuing").Event(p.cert, issuing, "The certificate has been successfully issued")
		}
	}
	return kit.Act("a certificate", "a signed one", "store it", "write "+p.cert.Spec.SecretName, "put it in the Secret "+p.cert.Spec.SecretName, err)
}

func (p *pass) fail(reason, message string) (loop.Result, error) {
	p.set(kit.When(issuing, false, reason, message))
	p.next.Status.LastFailureTime = p.c.Timestamp()
	p.next.Status.FailedIssuanceAttempts++
	p.c.From("cert-manager-certificates-issuing").Warn(p.cert, reason, "%s", message)
	return loop.Result{RequeueAfter: time.Second}, p.save()
}
