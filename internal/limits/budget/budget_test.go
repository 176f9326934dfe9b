package budget

import (
	"errors"
	"testing"
)

var errOwn, errAll = errors.New("own"), errors.New("all")

func TestGrowthIsRefusedByTheFirstPoolThatIsFull(t *testing.T) {
	var ledger Ledger
	own := &Limit{Bytes: 60, Large: 30, Own: true, Refusal: errOwn}
	all := Pool{Limit: &Limit{Bytes: 100, Large: 50, Refusal: errAll}}
	open := func(name string) *Account { return ledger.Open(10, Pool{own, name}, all) }
	expect := func(what string, got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	ada := open("ada")
	ben := open("ben")
	eve := open("eve")
	expect("up to a share", ada.Grow(30), nil)
	expect("past a share", ada.Grow(1), errOwn)
	expect("opening what is larger than a share", ben.Admit(31), errAll)
	expect("a request's body", ben.Hold(20), nil)
	expect("large work on a busy server", eve.Grow(11), errAll)
	expect("everyday work on a busy server", eve.Grow(10), nil)

	ben.Release(20)
	ada.Measure(0, 5)
	expect("opening what is larger than a share, with room", ben.Admit(31), nil)
	for _, account := range []*Account{ada, ben, eve} {
		account.Close()
		account.Release(1)
	}
	if len(ledger.used) != 0 {
		t.Errorf("closed accounts still use %v", ledger.used)
	}
}
