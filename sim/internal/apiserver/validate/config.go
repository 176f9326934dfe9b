package validate

import (
	"crypto/tls"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const immutableMessage = "field is immutable when `immutable` is set"

// ConfigMap follows ValidateConfigMap and its update.
func ConfigMap(f Field, c, old *corev1.ConfigMap) {
	if old != nil && ptr.Deref(old.Immutable, false) {
		f.child("immutable").forbiddenIf(!ptr.Deref(c.Immutable, false), immutableMessage)
		f.child("data").forbiddenIf(differ(c.Data, old.Data), immutableMessage)
		f.child("binaryData").forbiddenIf(differ(c.BinaryData, old.BinaryData), immutableMessage)
	}
	size := dataKeys(f.child("data"), c.Data) + dataKeys(f.child("binaryData"), c.BinaryData)
	for _, key := range sortedKeys(c.BinaryData) {
		_, twice := c.Data[key]
		f.child("data").key(key).invalidIf(twice, key, "duplicate of key present in binaryData")
	}
	if size > corev1.MaxSecretSize {
		f.add(field.TooLong(field.NewPath(""), "", corev1.MaxSecretSize))
	}
}

// dataKeys checks the keys of a ConfigMap or a Secret, and returns the total size of the values.
func dataKeys[V string | []byte](f Field, data map[string]V) (size int) {
	for _, key := range sortedKeys(data) {
		f.key(key).is(validation.IsConfigMapKey, key)
		size += len(data[key])
	}
	return size
}

// Secret follows ValidateSecret and its update.
func Secret(f Field, s, old *corev1.Secret) {
	data := f.child("data")
	if old != nil {
		f.child("type").immutable(s.Type, old.Type)
		if ptr.Deref(old.Immutable, false) {
			f.child("immutable").forbiddenIf(!ptr.Deref(s.Immutable, false), immutableMessage)
			data.forbiddenIf(differ(s.Data, old.Data), immutableMessage)
		}
	}
	if dataKeys(data, s.Data) > corev1.MaxSecretSize {
		f.add(field.TooLong(data.path, "", corev1.MaxSecretSize))
	}
	has := func(key string) bool {
		_, found := s.Data[key]
		return found
	}
	needJSON := func(key string) {
		if err := json.Unmarshal(s.Data[key], new(map[string]any)); data.key(key).need(has(key)) && err != nil {
			data.key(key).invalid("<secret contents redacted>", err.Error())
		}
	}
	switch s.Type {
	case corev1.SecretTypeServiceAccountToken:
		const key = corev1.ServiceAccountNameKey
		f.child("metadata", "annotations").key(key).need(s.Annotations[key] != "")
	case corev1.SecretTypeDockercfg:
		needJSON(corev1.DockerConfigKey)
	case corev1.SecretTypeDockerConfigJson:
		needJSON(corev1.DockerConfigJsonKey)
	case corev1.SecretTypeBasicAuth:
		either := has(corev1.BasicAuthUsernameKey) || has(corev1.BasicAuthPasswordKey)
		data.key(corev1.BasicAuthUsernameKey).need(either)
		data.key(corev1.BasicAuthPasswordKey).need(either)
	case corev1.SecretTypeSSHAuth:
		data.key(corev1.SSHAuthPrivateKey).need(len(s.Data[corev1.SSHAuthPrivateKey]) > 0)
	case corev1.SecretTypeTLS:
		data.key(corev1.TLSCertKey).need(has(corev1.TLSCertKey))
		data.key(corev1.TLSPrivateKeyKey).need(has(corev1.TLSPrivateKeyKey))
		if _, err := tls.X509KeyPair(s.Data[corev1.TLSCertKey], s.Data[corev1.TLSPrivateKeyKey]); err != nil {
			f.advise(err.Error())
		}
	}
}
