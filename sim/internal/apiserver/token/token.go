// Package token makes and checks ServiceAccount tokens. They are JWTs with the usual claims,
// signed with a secret that only their cluster and its forks have.
package token

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// Audience is the audience of tokens that are meant for the API server.
const Audience = "https://kubernetes.default.svc.cluster.local"

type claims struct {
	Audiences  []string `json:"aud"`
	Expires    int64    `json:"exp"`
	Mark       string   `json:"jti,omitempty"`
	Issued     int64    `json:"iat"`
	Issuer     string   `json:"iss"`
	Subject    string   `json:"sub"`
	Kubernetes struct {
		Namespace string    `json:"namespace"`
		Account   reference `json:"serviceaccount"`
		Pod       reference `json:"pod,omitzero"`
		Secret    reference `json:"secret,omitzero"`
	} `json:"kubernetes.io"`
}

// reference names an object that a token is bound to. The token stops working when that object is deleted.
type reference struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}

func (r reference) gone(cluster object.Reader, resource, namespace string) bool {
	o := cluster.Get(corev1.Resource(resource), namespace, r.Name)
	return r.Name != "" && (o == nil || o.UID != r.UID)
}

var (
	encoding = base64.RawURLEncoding
	header   = encoding.EncodeToString([]byte(`{"alg":"HS256","typ":"JWT"}`))
)

// Issue returns a token that is valid until it expires or its ServiceAccount is deleted.
// If bound is not nil, it is a pod or a Secret, and deleting that object also ends the token.
func Issue(
	backend *registry.Backend, account *corev1.ServiceAccount, bound *object.Object,
	audiences []string, expires time.Time,
) (string, error) {
	c := claims{
		Audiences: audiences, Expires: expires.Unix(), Issued: backend.Now().Unix(), Issuer: Audience,
		Subject: serviceaccount.MakeUsername(account.Namespace, account.Name), Mark: backend.TokenMark,
	}
	c.Kubernetes.Namespace = account.Namespace
	c.Kubernetes.Account.Name = account.Name
	c.Kubernetes.Account.UID = account.UID
	if bound != nil && bound.Kind == "Pod" {
		c.Kubernetes.Pod = reference{bound.Name, bound.UID}
	} else if bound != nil {
		c.Kubernetes.Secret = reference{bound.Name, bound.UID}
	}
	payload, err := json.Marshal(c)
	return signed(backend, encoding.EncodeToString(payload)), err
}

func signed(backend *registry.Backend, payload string) string {
	mac := hmac.New(sha256.New, []byte(backend.TokenSecret))
	mac.Write([]byte(header + "." + payload))
	return header + "." + payload + "." + encoding.EncodeToString(mac.Sum(nil))
}

func claimsOf(token string) (c claims, payload string, readable bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return c, "", false
	}
	text, err := encoding.DecodeString(parts[1])
	return c, parts[1], err == nil && json.Unmarshal(text, &c) == nil
}

// MarkOf returns the mark that a token claims to have, or "". It does not check the signature.
func MarkOf(token string) string {
	c, _, _ := claimsOf(token)
	return c.Mark
}

// Verify returns the user that a token stands for. It returns nil if the token is not valid for any of the audiences.
func Verify(backend *registry.Backend, token string, audiences ...string) user.Info {
	c, payload, readable := claimsOf(token)
	if !readable || !hmac.Equal([]byte(token), []byte(signed(backend, payload))) {
		return nil
	}
	account := object.Get[corev1.ServiceAccount](backend, c.Kubernetes.Namespace, c.Kubernetes.Account.Name)
	intended := slices.ContainsFunc(audiences, func(a string) bool { return slices.Contains(c.Audiences, a) })
	if account == nil || account.UID != c.Kubernetes.Account.UID || backend.Now().Unix() >= c.Expires || !intended {
		return nil
	}
	if c.Kubernetes.Pod.gone(backend, "pods", account.Namespace) ||
		c.Kubernetes.Secret.gone(backend, "secrets", account.Namespace) {
		return nil
	}
	return &user.DefaultInfo{
		Name:   c.Subject,
		UID:    string(account.UID),
		Groups: append(serviceaccount.MakeGroupNames(account.Namespace), user.AllAuthenticated),
	}
}
