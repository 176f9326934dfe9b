package loop

import (
	"errors"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
)

// Program is what an image does when a kubelet starts it. An image that has no program runs, and does nothing.
type Program struct {
	// Name is unique in the catalog, and Agent is the program's name in managedFields.
	Name, Agent string
	Image       observe.Image
	// Configure, if set, builds the program that really runs, from the container's arguments.
	Configure func(args []string) *Program
	// Logs is the format of the program's log. Nil means JSON.
	Logs *LogFormat

	// Start runs first. An error ends the container, as a failed main function would.
	Start func(c *Context) error
	// Election, if set, says how the program competes for a Lease after Start. Only the leader goes on to Prepare, and
	// it exits if it loses the Lease. The result is nil if the container's arguments turn the election off.
	Election func(c *Context) *Election
	// Elected is for a program whose copies choose a leader without a Lease. The one that has run longest leads.
	Elected bool
	// Local reports whether a container's controllers work only in the namespace of their pod.
	// Each such namespace has its own leader.
	Local func(corev1.Container) bool
	// Prepare is called again after each delay that it returns, until it returns zero. An error ends the container.
	Prepare func(c *Context) (again time.Duration, err error)
	// Controllers start when Prepare has finished, and stop with the container.
	Controllers []*Controller
	// Cached means that Prepare has listed the kinds that the controllers watch. RBAC is checked only when a watch
	// starts, so the controllers can go on reading those kinds after they have lost the permission.
	Cached bool

	// Webhooks holds the admission webhooks that the program serves, by URL path.
	Webhooks map[string]Webhook
	// Conversions holds the conversion webhooks that the program serves, by URL path.
	Conversions map[string]Conversion
	// API describes a resource that the program serves through an APIService. List computes its objects in a namespace.
	API  *registry.Extension
	List func(c *Context, namespace string) []unstructured.Unstructured
	// Exec runs a command in the container. It returns [ErrNoCommand] if the program does not have the command.
	Exec func(c *Context, args []string) (output string, err error)

	// base names the program in the catalog whose Configure function built this program.
	base string
}

// caches reports whether the program reads a resource from an informer's cache.
func (p *Program) caches(resource schema.GroupResource) bool {
	isWatched := func(w Watch) bool { return w.Resource == resource }
	return p.Cached && slices.ContainsFunc(p.Controllers, func(c *Controller) bool {
		return c.For == resource || slices.Contains(c.Owns, resource) || slices.ContainsFunc(c.Watches, isWatched)
	})
}

// Webhook answers an admission request.
type Webhook func(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse

// ErrNoCommand means that a program does not simulate a command.
var ErrNoCommand = errors.New("no such command")
