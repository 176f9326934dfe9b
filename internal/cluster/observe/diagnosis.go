package observe

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

// Diagnosis describes what could keep an object from being written or reconciled.
type Diagnosis struct {
	// Webhooks are the webhooks that a write to the object would call now.
	Webhooks []WebhookCall
	// Watchers are the programs that can reconcile the object's kind, whether or not they are installed.
	Watchers []Watcher
}

// Watcher describes how one program handles one object.
type Watcher struct {
	// Name is the program's name. Controller is its controller that failed on the object, or else its first controller
	// for that kind.
	Name, Controller string
	// Image is zero for a built-in controller.
	Image Image
	// Running is true if the program is running and watches the object.
	// Elsewhere is set if the program works in only one namespace, and that is not the object's namespace.
	Running   bool
	Elsewhere string
	// Account is the user that the program runs as. Denied is a permission that the program needs and does not have.
	Account string
	Denied  *Permission
	// Failure is the error of the last pass for the object. Due is true if the object is in the work queue.
	Failure string
	Due     bool
	// Crash is why the program's container last exited with an error.
	Crash string
	// Standby is set if a container runs the program and has not been elected. It says what the container waits for.
	Standby *Standby
}

// Standby describes a program that waits for a Lease.
type Standby struct {
	Lease object.Ref
	// Failure is why the program's last try for the Lease was refused. It is empty if someone else holds the Lease.
	Failure string
}

// Permission is something that RBAC can allow.
type Permission struct {
	Verb                   string
	Resource               schema.GroupResource
	Subresource, Namespace string
}
