package observe

import (
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"oplab/internal/cluster/object"
)

// Stage is one part of a write's way through the API server.
type Stage int

// The stages, in order.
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

// Request is the trace of one write. Nothing changes it once it is in a [View].
type Request struct {
	// Seq rises by one with each.
	Seq          int
	At           time.Time
	Origin       *object.Origin
	Method, Path string

	// Verb, Subject and Subresource are what RBAC was asked about.
	Verb, Subresource string
	Subject           object.Ref
	User              string
	Groups            []string
	// Grant is the binding that allowed it, and Rule the rule. Both are empty for an administrator.
	Grant string
	Rule  *rbacv1.PolicyRule

	// Sent is the body, in the media type Format. Before and After are the object's JSON. Each is nil if it was too large to keep.
	Format              string
	Sent, Before, After []byte
	Webhooks            []WebhookCall

	// Reached is the last stage that it came to. If Refusal is not empty, RefusedBy stopped it.
	Reached, RefusedBy Stage
	Status             int
	Refusal            string

	// Key and Revision are those of the first object that it wrote, and Writes counts them all. It may be zero.
	Key      string
	Revision int64
	Writes   int
	Removed  bool
	Enqueued []Enqueued
}

// WebhookCall is one question to a webhook.
type WebhookCall struct {
	Name     string
	Mutating bool
	// Service is where it is served.
	Service object.Ref
	// Unreachable is why there was no answer. With the failure policy Ignore, the request goes on.
	Unreachable string
	Ignored     bool
	Denied      bool
	// Saw and Left are the object before and after a patch that changed it.
	Saw, Left []byte
}

// Enqueued is a key that a write put in a controller's queue, and what came of it.
type Enqueued struct {
	Controller string
	Key        object.Ref
	// Ran is true once the controller has reconciled the key.
	Ran      bool
	Decision Decision
	Failure  string
	// First and Last are the Seq of that pass's writes. There were none if Last is less.
	First, Last int
}
