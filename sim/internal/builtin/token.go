package builtin

import (
	"errors"
	"math"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func tokenController() *loop.Controller {
	secretsOfAccount := func(cluster object.Reader, account *object.Object) []loop.Key {
		return loop.KeysOf(cluster, account.Namespace, func(secret *corev1.Secret) bool {
			return secret.Annotations[corev1.ServiceAccountNameKey] == account.Name
		})
	}
	tokenSecret := func(_ object.Reader, secret *object.Object) []loop.Key {
		if object.As[corev1.Secret](secret).Type != corev1.SecretTypeServiceAccountToken {
			return nil
		}
		return []loop.Key{loop.KeyOf(secret)}
	}
	return &loop.Controller{
		Name:      "serviceaccount-token",
		Reconcile: fillTokenSecret,
		Agent:     "kube-controller-manager",
		User:      privileged(user.KubeControllerManager),
		Watches: []loop.Watch{
			loop.Watching[corev1.ServiceAccount](secretsOfAccount),
			loop.Watching[corev1.Secret](tokenSecret),
		},
	}
}

// fillTokenSecret puts a long-lived token in a Secret of the token type. If the Secret's ServiceAccount does not exist,
// it deletes the Secret. It follows syncSecret.
func fillTokenSecret(c *loop.Context, key loop.Key) (loop.Result, error) {
	secret := object.Get[corev1.Secret](c, key.Namespace, key.Name)
	if secret == nil || secret.Type != corev1.SecretTypeServiceAccountToken {
		return done, nil
	}
	account := object.Get[corev1.ServiceAccount](c, key.Namespace, secret.Annotations[corev1.ServiceAccountNameKey])
	if account == nil {
		return done, c.Delete(secret)
	}
	if len(secret.Data[corev1.ServiceAccountTokenKey]) > 0 {
		return done, nil
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(math.MaxUint32)),
		BoundObjectRef:    &authenticationv1.BoundObjectReference{Kind: "Secret", Name: secret.Name},
	}}
	authority, err := rootAuthority()
	if err := errors.Join(err, c.CreateSubresource(account, "token", request)); err != nil {
		return done, err
	}
	next := secret.DeepCopy()
	next.Annotations[corev1.ServiceAccountUIDKey] = string(account.UID)
	next.StringData = map[string]string{
		corev1.ServiceAccountTokenKey:     request.Status.Token,
		corev1.ServiceAccountNamespaceKey: key.Namespace,
		corev1.ServiceAccountRootCAKey:    string(authority.Certificate),
	}
	return done, c.Update(next)
}
