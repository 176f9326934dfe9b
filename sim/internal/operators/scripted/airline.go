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

// callAirline stands for any service outside the cluster. Like many, it takes an idempotency key:
// a second booking under the same key is the first one again. A booking's reference serves as a key too.
func (p *pass) callAirline(call script.Call) (any, error) {
	entry, reference := p.findBooking(call.Key)
	switch {
	case call.Function == "airline.find":
		p.note("ask the airline: %s", cmp.Or(reference, "no booking"))
		if entry == "" {
			return nil, nil
		}
		return reference, nil
	case call.Function == "airline.book" && entry != "":
		p.note("book: the airline knows the key, and answers %s", reference)
		return reference, nil
	case call.Function == "airline.book":
		reference = strings.ToUpper(p.c.Chance().Suffix(6))
		what := fmt.Sprintf("%s %s, for %s/%s", reference, words.Cut(strings.Join(strings.Fields(call.Text), " "), maxText), p.key.Namespace, p.key.Name)
		return reference, p.tellAirline(flight.Airline+cmp.Or(call.Key, reference), what, "booked "+reference)
	case call.Function == "airline.cancel" && entry != "":
		return nil, p.tellAirline(entry, "", "cancelled "+reference)
	case call.Function == "airline.cancel":
		p.note("cancel: the airline has no such booking")
		return nil, nil
	}
	return nil, errors.ErrUnsupported
}

func (p *pass) findBooking(key string) (entry, reference string) {
	for _, entry := range p.c.Outside().Keys(flight.Airline) {
		if reference, _, _ := strings.Cut(p.c.Outside()[entry], " "); key != "" && (entry == flight.Airline+key || reference == key) {
			return entry, reference
		}
	}
	return "", ""
}

func (p *pass) tellAirline(entry, booking, did string) error {
	err := p.beforeWrite()
	if err == nil {
		err = p.c.SetOutside(entry, booking)
	}
	if err == nil {
		p.Changes++
		p.note("%s with the airline", did)
		p.closed("call the airline", did)
	}
	return err
}
