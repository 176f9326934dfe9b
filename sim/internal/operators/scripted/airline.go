package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"oplab/internal/text/words"
	"oplab/sim/internal/operators/flight"
	"oplab/sim/internal/script"
)

// callAirline simulates a service outside the cluster. Like many real services, it takes an idempotency key:
// a second booking with the same key returns the first booking. A booking's reference can be used as a key too.
func (p *pass) callAirline(call script.Call) (any, error) {
	entry, reference := p.findBooking(call.Key)
	found := entry != ""
	switch call.Function {
	case "airline.find":
		p.recordCall("ask the airline: %s", cmp.Or(reference, "no booking"))
		if !found {
			return nil, nil
		}
		return reference, nil
	case "airline.book":
		if found {
			p.recordCall("book: the airline knows the key, and answers %s", reference)
			return reference, nil
		}
		return p.book(call)
	case "airline.cancel":
		if !found {
			p.recordCall("cancel: the airline has no such booking")
			return nil, nil
		}
		return nil, p.setBooking(entry, "", "cancelled "+reference)
	}
	return nil, errors.ErrUnsupported
}

func (p *pass) book(call script.Call) (reference string, err error) {
	reference = strings.ToUpper(p.c.Chance().Suffix(6))
	description := words.Cut(strings.Join(strings.Fields(call.Text), " "), maxText)
	booking := fmt.Sprintf("%s %s, for %s/%s", reference, description, p.key.Namespace, p.key.Name)
	return reference, p.setBooking(flight.Airline+cmp.Or(call.Key, reference), booking, "booked "+reference)
}

// findBooking returns a booking's key in the outside world, and its reference. Both are empty if there is no booking.
func (p *pass) findBooking(key string) (entry, reference string) {
	if key == "" {
		return "", ""
	}
	for _, entry := range p.c.Outside().Keys(flight.Airline) {
		reference, _, _ := strings.Cut(p.c.Outside()[entry], " ")
		if entry == flight.Airline+key || reference == key {
			return entry, reference
		}
	}
	return "", ""
}

// setBooking writes a booking to the outside world. An empty booking removes the entry.
func (p *pass) setBooking(entry, booking, did string) error {
	if err := p.injectCrash(); err != nil {
		return err
	}
	if err := p.c.SetOutside(entry, booking); err != nil {
		return err
	}
	p.Changes++
	p.recordCall("%s with the airline", did)
	p.recordAction("call the airline", did)
	return nil
}
