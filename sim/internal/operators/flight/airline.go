package flight

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
)

// Airline is the prefix of each booking's key in the cluster's outside world, which is a map of strings.
// The functions of this file use that map where a real operator would call the airline's API.
const Airline = "airline/"

// reservation is the airline's record of one booking. It is stored as the reference, a space and the details.
type reservation struct {
	reference string
	details   string
}

func findBooking(c *loop.Context, ticket types.UID) (booking reservation, found bool) {
	booking.reference, booking.details, found = strings.Cut(c.Outside()[Airline+string(ticket)], " ")
	return booking, found
}

func newReference(c *loop.Context) string {
	return strings.ToUpper(c.Chance().Suffix(6))
}

// saveBooking replaces any booking that the ticket has, so a ticket never has two.
func saveBooking(c *loop.Context, ticket types.UID, booking reservation) error {
	return c.SetOutside(Airline+string(ticket), booking.reference+" "+booking.details)
}

func cancelBooking(c *loop.Context, ticket types.UID) error {
	return c.SetOutside(Airline+string(ticket), "")
}

// Bookings returns the airline's own list. It also shows a booking whose ticket was deleted by force.
func Bookings(outside observe.Outside) []byte {
	text := []byte("BOOKING SEATS\n")
	for _, key := range outside.Keys(Airline) {
		text = append(text, strings.Replace(outside[key], " ", "  ", 1)+"\n"...)
	}
	return text
}
