package flight

import (
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// showBooking returns a result that shows on the operator's dial what was asked of the airline, and whether it failed.
// The dial exists only in the lab. A real operator returns an empty result.
func showBooking(reference string, asked kit.OperationResult, err error) loop.Result {
	switch asked {
	case kit.OperationResultCreated:
		return showCall("a booking", "none", "book", "booked "+reference, err)
	case kit.OperationResultUpdated:
		return showCall("a booking", "an old one", "change", "changed "+reference, err)
	default:
		return kit.NothingToDo("a booking", reference)
	}
}

// showCancellation is [showBooking] for a deleted ticket.
func showCancellation(reference string, err error) loop.Result {
	return showCall("no booking", reference, "cancel", "cancelled "+reference, err)
}

func showCall(want, see, do, did string, err error) loop.Result {
	result, _ := kit.Act(want, see, do, "call the airline", did, err) // Act only hands err back.
	return result
}
