package observe

import (
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"oplab/internal/cluster/object"
)

// Stage is one of the steps in which the API server handles a write.
type Stage int

// These are the stages, in order.
const (
	Authenticate Stage = iota
	Authorize
	Route
	Decode
	Mutate
	Validate
	Admit
	Store
)

// Request is the trace of one write. It is never changed after it is in a [View].
type Request struct {
	// Seq rises by one with each trace.
	Seq          int
	At           time.Time
	Origin       *object.Origin
	Method, Path string

	// Verb, Subject and Subresource are what RBAC was asked about.
	Verb, Subresource string
	Subject           object.Ref
	User              string
	Groups            []string
	// Grant is the binding that allowed the request, and Rule is the rule. Both are empty for an administrator.
	Grant string
	Rule  *rbacv1.PolicyRule

	// Sent is the body, in the media type Format. Before and After are the object's JSON.
	// Each of the three is nil if it was too large to keep.
	Format              string
	Sent, Before, After []byte
	Webhooks            []WebhookCall

	// Reached is the last stage that the request reached. If Refusal is not empty, the stage RefusedBy refused it.
	Reached, RefusedBy Stage
	Status             int
	Refusal            string

	// Key and Revision belong to the first object that the request wrote. Writes counts all objects, and may be zero.
	Key      string
	Revision int64
	Writes   int
	Removed  bool
	Enqueued []Enqueued
}

// WebhookCall is one call of an admission webhook.
type WebhookCall struct {
	Name     string
	Mutating bool
	// Service is the Service that serves the webhook.
	Service object.Ref
	// Unreachable is why there was no response. With the failure policy Ignore, the request continues.
	Unreachable string
	Ignored     bool
	Denied      bool
	// Before and After are the object before and after a patch that changed it.
	Before, After []byte
}

// Enqueued is a key that a write put in a controller's queue, and the result of reconciling that key.
type Enqueued struct {
	Controller string
	Key        object.Ref
	// Ran is true once the controller has reconciled the key.
	Ran      bool
	Decision Decision
	Failure  string
	// First and Last are the Seq of the first and the last write of that pass. Last is less if the pass wrote nothing.
	First, Last int
}
