package certmanager

import (
	"crypto"
	"crypto/x509"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/pki"
)

// checkIssuer reports whether an Issuer or a ClusterIssuer is fit to sign. Fields are next's, and its Secret is in namespace.
func checkIssuer(c *loop.Context, current, next metav1.Object, fields *issuerFields, namespace string) (loop.Result, error) {
	verdict := kit.When(ready, true, "IsReady", "")
	var problem error
	switch spec := fields.Spec; {
	case spec.CA != nil:
		verdict = kit.When(ready, true, "KeyPairVerified", "Signing CA verified")
		if _, _, problem = authorityIn(object.Get[corev1.Secret](c, namespace, spec.CA.SecretName), spec.CA.SecretName); problem != nil {
			verdict = kit.When(ready, false, "ErrGetKeyPair", "Error getting keypair for CA issuer: "+problem.Error())
		}
	case spec.SelfSigned == nil:
		verdict = kit.When(ready, false, "NotSimulated", "This type of issuer ("+fields.signerName()+") is not simulated: the lab has no internet. Use selfSigned or ca")
	}

	isNews := fields.Status.Conditions.Get(ready).Message != verdict.Message
	fields.Status.Conditions.Set(c, verdict.Of(current))
	err := c.Patch(current, next, "status")
	switch {
	case verdict.Status == metav1.ConditionTrue:
		if isNews && err == nil && verdict.Message != "" {
			c.Event(current, verdict.Reason, "%s", verdict.Message)
		}
		return kit.Rest("a signer", "ready"), err
	case isNews && err == nil:
		if c.Warn(current, verdict.Reason, "%s", verdict.Message); problem != nil {
			c.Warn(current, "ErrInitIssuer", "Error initializing issuer: %v", problem)
		}
	}
	return kit.Wait("a signer", "not ready"), err
}

func authorityIn(secret *corev1.Secret, name string) (*x509.Certificate, crypto.Signer, error) {
	if secret == nil {
		return nil, nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
	}
	authority, key, err := pki.Pair{Certificate: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}.Parse()
	if err == nil && !authority.IsCA {
		err = errors.New("certificate is not a CA")
	}
	return authority, key, err
}

// configured says which of [signerNames] the spec has.
func (i *issuerFields) configured() []bool {
	return []bool{i.Spec.ACME != nil, i.Spec.CA != nil, i.Spec.SelfSigned != nil, i.Spec.Vault != nil, i.Spec.Venafi != nil}
}

func (i *issuerFields) signerName() string {
	return signerNames[max(0, slices.Index(i.configured(), true))]
}
