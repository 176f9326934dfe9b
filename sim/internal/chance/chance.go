// Package chance is a cluster's only source of randomness.
package chance

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math/rand/v2"

	"k8s.io/apimachinery/pkg/types"
)

// Source generates random numbers. It is a value, so a copy generates the same numbers as the original.
type Source struct{ state rand.PCG }

// New returns a source with the given seed.
func New(seed uint64) Source { return Source{*rand.NewPCG(seed, 0)} }

// MarshalText returns the source's state.
func (s *Source) MarshalText() ([]byte, error) {
	state, err := s.state.MarshalBinary()
	return hex.AppendEncode(nil, state), err
}

// UnmarshalText restores the state that MarshalText returned.
func (s *Source) UnmarshalText(text []byte) error {
	state, err := hex.AppendDecode(nil, text)
	return cmp.Or(err, s.state.UnmarshalBinary(state))
}

// IntN returns a number from 0 up to, but not including, n.
func (s *Source) IntN(n int) int { return int(s.state.Uint64() % uint64(n)) }

// Bytes returns n random bytes.
func (s *Source) Bytes(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(s.IntN(256))
	}
	return b
}

// Suffix returns n characters from the alphabet of Kubernetes' generated names.
func (s *Source) Suffix(n int) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[s.IntN(len(alphabet))]
	}
	return string(b)
}

// UID returns a version 4 UUID.
func (s *Source) UID() types.UID {
	b := s.Bytes(16)
	b[6] = b[6]&0x0f | 0x40
	b[8] = b[8]&0x3f | 0x80
	return types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
}
