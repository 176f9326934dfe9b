// Package flight is an operator for something outside the cluster: seats that are booked with an airline.
// Read package database first. This package adds one idea, the finalizer.
//
// The garbage collector deletes only Kubernetes objects, so it cannot cancel a booking. The operator therefore puts a
// finalizer on each FlightTicket. The API server keeps a deleted object until all its finalizers have been removed.
package flight

import (
	"embed"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// Ticket is the custom resource FlightTicket. Its CRD is described in manifests/kinds.yaml.
type Ticket struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
}

// Spec is the desired state. The user writes it, and the operator only reads it.
type Spec struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Number is the number of seats.
	Number int `json:"number"`
}

// Status is the actual state, as the operator last saw it.
type Status struct {
	// ObservedGeneration is the metadata.generation of the spec that this status describes.
	ObservedGeneration int64 `json:"observedGeneration"`
	// Booking is the airline's reference.
	Booking    string             `json:"booking"`
	Conditions []metav1.Condition `json:"conditions"`
}

// CustomKind tells the client which kind this Go type stands for. A real operator registers that in a Scheme.
func (*Ticket) CustomKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "flights.com", Version: "v1", Kind: "FlightTicket"}
}

const (
	operatorName = "flight-operator"
	finalizer    = "flights.com/cancel-booking"
)

//go:embed manifests
var manifests embed.FS

// Package is the operator's entry in the catalog, and takes the place of a main function.
// A ticket has no children in the cluster, so the controller watches only FlightTickets.
var Package = kit.NewPackage("flight", manifests, kit.Patient(&loop.Program{
	Name:        operatorName,
	Image:       observe.Image{Repository: "oplab.example/flight-operator"},
	Controllers: []*loop.Controller{kit.NewController[Ticket](operatorName, Reconcile)},
}))

// Reconcile makes sure that a FlightTicket has exactly one booking, and that a deleted FlightTicket has none.
// The operator can crash between any two steps, so each step is safe to repeat.
func Reconcile(c *loop.Context, req loop.Key) (loop.Result, error) {
	// Step 1: read the desired state.
	ticket := &Ticket{}
	if err := kit.Get(c, req, ticket); err != nil {
		// A ticket that is not found has been deleted, so a retry would not help. Any other error needs a retry.
		return loop.Result{}, kit.IgnoreNotFound(err)
	}
	if ticket.DeletionTimestamp != nil {
		// Someone has deleted the ticket, and the API server is waiting for the finalizers to be removed.
		return finalize(c, ticket)
	}

	// Step 2: add the finalizer before there is a booking. In the other order,
	// a ticket that is deleted between the two steps would leave its booking behind.
	if kit.AddFinalizer(ticket, finalizer) {
		// This write causes another call of Reconcile, and that call goes on to step 3.
		return loop.Result{}, kit.Update(c, ticket)
	}

	// Step 3: make the airline's booking match the spec.
	reference, result, err := reconcileBooking(c, ticket)
	if err != nil {
		// The airline has refused, so there is nothing new to report. The error causes a retry.
		return showBooking(reference, result, err), err
	}

	// Step 4: report the actual state.
	ticket.Status.Booking = reference
	ticket.Status.ObservedGeneration = ticket.Generation
	meta.SetStatusCondition(&ticket.Status.Conditions, metav1.Condition{
		Type:               "Ready",
		Status:             metav1.ConditionTrue,
		Reason:             "Booked",
		Message:            "The airline has confirmed it",
		ObservedGeneration: ticket.Generation,
		LastTransitionTime: c.Timestamp(), // The simulated cluster has its own clock.
	})
	return showBooking(reference, result, nil), kit.UpdateStatus(c, ticket)
}

// reconcileBooking makes or changes the ticket's booking. It returns the reference, and what it asked the airline for.
func reconcileBooking(c *loop.Context, ticket *Ticket) (reference string, result kit.OperationResult, err error) {
	fullName := ticket.Namespace + "/" + ticket.Name
	seats := fmt.Sprintf("%d from %s to %s", max(1, ticket.Spec.Number), ticket.Spec.From, ticket.Spec.To)
	details := seats + ", for " + fullName

	// The operator asks the airline, and does not trust status.booking. After a crash between booking and writing the
	// status, the status is empty although a booking exists. The ticket's UID finds that booking in any case.
	booking, found := findBooking(c, ticket.UID)
	switch {
	case !found:
		// The ticket is new, or the airline has lost its booking.
		booking.reference = newReference(c)
		result = kit.OperationResultCreated
	case booking.details != details:
		// The spec has changed. The booking keeps its reference.
		result = kit.OperationResultUpdated
	default:
		// The actual state is the desired state already.
		return booking.reference, kit.OperationResultNone, nil
	}
	booking.details = details
	if err := saveBooking(c, ticket.UID, booking); err != nil {
		return booking.reference, result, err
	}
	c.Log("info", "Booked", "ticket", fullName, "booking", booking.reference)
	c.Event(ticket, "Booked", "The airline holds %s under %s", seats, booking.reference)
	return booking.reference, result, nil
}

// finalize cancels the booking of a deleted ticket, and only then removes the finalizer.
func finalize(c *loop.Context, ticket *Ticket) (loop.Result, error) {
	var result loop.Result
	// There is no booking if none was ever made, or if an earlier call cancelled it and then failed.
	if booking, found := findBooking(c, ticket.UID); found {
		c.Log("info", "Cancelling a booking", "ticket", ticket.Namespace+"/"+ticket.Name, "booking", booking.reference)
		err := cancelBooking(c, ticket.UID)
		result = showCancellation(booking.reference, err)
		if err != nil {
			// The finalizer stays, so the ticket still exists when Reconcile tries again.
			return result, err
		}
	}
	if kit.RemoveFinalizer(ticket, finalizer) {
		// If this was the last finalizer, the API server now removes the ticket.
		return result, kit.Update(c, ticket)
	}
	// The operator's work is done, and the ticket is waiting for another controller's finalizer.
	return result, nil
}
