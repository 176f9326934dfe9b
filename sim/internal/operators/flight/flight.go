// Package flight is an operator of the lab's own, for something outside the cluster: a seat on a plane.
// The garbage collector cannot give a seat back, so the operator holds each ticket with a finalizer until it has.
package flight

import (
	"embed"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

// Package is the catalog's entry.
var Package = kit.NewPackage("flight", files, kit.Managed("flight-operator", &loop.Program{
	Name: "flight-operator", Image: observe.Image{Repository: "oplab.example/flight-operator"},
	Controllers: []*loop.Controller{kit.Operating("flight-operator", reconcile)},
}))

const finalizer = "flights.com/cancel-booking"

// Airline starts the key of each booking in the outside world.
const Airline = "airline/"

type ticket struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		From   string `json:"from"`
		To     string `json:"to"`
		Number int    `json:"number"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64          `json:"observedGeneration"`
		Booking            string         `json:"booking"`
		Conditions         kit.Conditions `json:"conditions"`
	} `json:"status"`
}

func (*ticket) CustomKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "flights.com", Version: "v1", Kind: "FlightTicket"}
}

func reconcile(c *loop.Context, t *ticket) (loop.Result, error) {
	// The airline knows a booking by the ticket's UID. So a pass that is repeated after a crash finds it, and does not book twice.
	key := Airline + string(t.UID)
	reference, held, booked := strings.Cut(c.Outside()[key], " ")

	if t.DeletionTimestamp != nil {
		if !booked {
			_, err := kit.SetFinalizer(c, t, finalizer, false)
			return loop.Result{}, err
		}
		c.Log("info", "Cancelling a booking", "ticket", t.Namespace+"/"+t.Name, "booking", reference)
		result, err := kit.Act("no booking", reference, "cancel", "call the airline", "cancelled "+reference, c.SetOutside(key, ""))
		if err == nil {
			_, err = kit.SetFinalizer(c, t, finalizer, false)
		}
		return result, err
	}
	// The finalizer goes on before there is anything to undo.
	if added, err := kit.SetFinalizer(c, t, finalizer, true); added || err != nil {
		return loop.Result{}, err
	}

	result := kit.Rest("a booking", reference)
	if wanted := fmt.Sprintf("%d from %s to %s, for %s/%s", max(1, t.Spec.Number), t.Spec.From, t.Spec.To, t.Namespace, t.Name); held != wanted {
		see, do, did := "an old one", "change", "changed "
		if !booked {
			reference, see, do, did = strings.ToUpper(c.Chance().Suffix(6)), "none", "book", "booked "
		}
		var err error
		if result, err = kit.Act("a booking", see, do, "call the airline", did+reference, c.SetOutside(key, reference+" "+wanted)); err != nil {
			return result, err
		}
		c.Log("info", "Booked", "ticket", t.Namespace+"/"+t.Name, "booking", reference)
		c.Event(t, "Booked", "The airline holds %s under %s", strings.Split(wanted, ", for ")[0], reference)
	}
	next := new(*t)
	next.Status.Booking, next.Status.ObservedGeneration = reference, t.Generation
	next.Status.Conditions.Set(c, kit.When("Ready", true, "Booked", "The airline has confirmed it").Of(t))
	return result, c.Patch(t, next, "status")
}

// Bookings is the airline's own list, where a booking that a forced deletion has leaked can be seen.
func Bookings(outside observe.Outside) []byte {
	text := []byte("BOOKING SEATS\n")
	for _, key := range outside.Keys(Airline) {
		text = append(text, strings.Replace(outside[key], " ", "  ", 1)+"\n"...)
	}
	return text
}
