package pki

import (
	"bytes"
	"crypto/x509"
	"testing"
	"time"

	"oplab/sim/internal/chance"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func issue(t *testing.T, seed uint64, issuer *Pair) (Pair, *x509.Certificate) {
	t.Helper()
	request := Request{
		Name:      "test",
		DNSNames:  []string{"a.example"},
		NotBefore: now,
		Lifetime:  time.Hour,
		Issuer:    issuer,
	}
	pair, err := Issue(new(chance.New(seed)), request)
	if err != nil {
		t.Fatal(err)
	}
	certificate, _, err := pair.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return pair, certificate
}

func TestACertificateIsSignedByItsIssuerAndDependsOnlyOnItsInputs(t *testing.T) {
	authority, root := issue(t, 1, nil)
	pair, leaf := issue(t, 2, &authority)
	if err := leaf.CheckSignatureFrom(root); err != nil || leaf.IsCA {
		t.Errorf("the signature check gave %v, and IsCA is %v", err, leaf.IsCA)
	}
	if again, _ := issue(t, 2, &authority); !bytes.Equal(again.Certificate, pair.Certificate) {
		t.Error("the same seed gave another certificate")
	}
}

func TestKeysCanBeEncodedAndParsed(t *testing.T) {
	for algorithm, bits := range map[string]int{RSA: 2048, ECDSA: 384, Ed25519: 0} {
		key, err := NewKey(new(chance.New(1)), algorithm, bits)
		if err != nil {
			t.Fatal(err)
		}
		if gotAlgorithm, gotBits := Describe(key.Public()); gotAlgorithm != algorithm || gotBits != bits {
			t.Errorf("got %s with %d bits, want %s with %d", gotAlgorithm, gotBits, algorithm, bits)
		}
		for _, pkcs8 := range []bool{false, true} {
			text, err := EncodeKey(key, pkcs8)
			if err != nil {
				t.Fatal(err)
			}
			if parsed, err := ParseKey(text); err != nil || !Matches(parsed, key.Public()) {
				t.Errorf("%s with pkcs8=%v was not read back: %v", algorithm, pkcs8, err)
			}
		}
	}
	if _, err := NewKey(new(chance.New(1)), RSA, 512); err == nil {
		t.Error("an unsupported size was accepted")
	}
}
