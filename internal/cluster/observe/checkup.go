package observe

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Diagnosis is what stands between an object and the work that it asks for.
type Diagnosis struct {
	// Webhooks are those that a write to it would meet now.
	Webhooks []WebhookCall
	// Watchers are the programs that can reconcile its kind, whether or not they are installed.
	Watchers []Watcher
}

// Watcher is one program's part in an object.
type Watcher struct {
	// Name is the program's, and Controller that of the one in it that matters most.
	Name, Controller string
	// Image is zero for a controller on the control plane.
	Image Image
	// Running is true if it works on the object. Elsewhere is the one namespace that it works in instead.
	Running   bool
	Elsewhere string
	// Account is the user that it runs as, and Denied something that it needs and may not do.
	Account string
	Denied  *Permission
	// Failure is the error of its last pass, and Due is true if the object is in its queue.
	Failure string
	Due     bool
	// Crash is why its container last gave up.
	Crash string
}

// Permission is a question for RBAC.
type Permission struct {
	Verb                   string
	Resource               schema.GroupResource
	Subresource, Namespace string
}
