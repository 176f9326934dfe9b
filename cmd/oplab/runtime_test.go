package main

import "testing"

func TestGarbageIsBoundedAsTheHeapGrows(t *testing.T) {
	for live, want := range map[uint64]int{0: 200, 100 << 20: 200, 800 << 20: 128, 8 << 30: 100} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d MiB live, got GOGC=%d, want %d", live>>20, got, want)
		}
	}
}
