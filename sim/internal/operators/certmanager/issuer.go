package certmanager

import (
	"crypto"
	"crypto/x509"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/pki"
)

// checkIssuer reports whether an Issuer or a ClusterIssuer is able to sign.
// The argument next is a copy of current, and fields points into next. The issuer's Secret is in namespace.
func checkIssuer(
	c *loop.Context, current, next metav1.Object, fields *issuerFields, namespace string,
) (loop.Result, error) {
	condition := kit.When(ready, true, "IsReady", "")
	var problem error
	switch spec := fields.Spec; {
	case spec.CA != nil:
		condition = kit.When(ready, true, "KeyPairVerified", "Signing CA verified")
		secret := object.Get[corev1.Secret](c, namespace, spec.CA.SecretName)
		_, _, problem = authorityIn(secret, spec.CA.SecretName)
		if problem != nil {
			condition = kit.When(ready, false, "ErrGetKeyPair", "Error getting keypair for CA issuer: "+problem.Error())
		}
	case spec.SelfSigned == nil:
		message := "oplab: This type of issuer (" + fields.signerName() + ") is not simulated, " +
			"because the lab has no internet. Use selfSigned or ca."
		condition = kit.When(ready, false, "NotSimulated", message)
	}

	isNew := fields.Status.Conditions.Get(ready).Message != condition.Message
	fields.Status.Conditions.SetObserved(c, current, condition)
	err := c.Patch(current, next, "status")
	switch {
	case condition.Status == metav1.ConditionTrue:
		if isNew && err == nil && condition.Message != "" {
			c.Event(current, condition.Reason, "%s", condition.Message)
		}
		return kit.NothingToDo("a signer", "ready"), err
	case isNew && err == nil && problem != nil:
		c.Warn(current, condition.Reason, "%s", condition.Message)
		c.Warn(current, "ErrInitIssuer", "Error initializing issuer: %v", problem)
	}
	return kit.Wait("a signer", "not ready"), err
}

func authorityIn(secret *corev1.Secret, name string) (*x509.Certificate, crypto.Signer, error) {
	if secret == nil {
		return nil, nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
	}
	pair := pki.Pair{Certificate: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
	authority, key, err := pair.Parse()
	if err == nil && !authority.IsCA {
		err = errors.New("certificate is not a CA")
	}
	return authority, key, err
}

// configured says which of [signerNames] the spec has.
func (i *issuerFields) configured() []bool {
	spec := i.Spec
	return []bool{spec.ACME != nil, spec.CA != nil, spec.SelfSigned != nil, spec.Vault != nil, spec.Venafi != nil}
}

func (i *issuerFields) signerName() string {
	return signerNames[max(0, slices.Index(i.configured(), true))]
}
