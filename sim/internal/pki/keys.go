package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
	"sync"

	"k8s.io/client-go/util/keyutil"

	"oplab/sim/internal/chance"
)

// These are the supported key algorithms.
const (
	RSA     = "RSA"
	ECDSA   = "ECDSA"
	Ed25519 = "Ed25519"
)

var curves = map[int]elliptic.Curve{256: elliptic.P256(), 384: elliptic.P384(), 521: elliptic.P521()}

// NewKey generates a key from a source of randomness. Ed25519 ignores the size.
func NewKey(random *chance.Source, algorithm string, bits int) (crypto.Signer, error) {
	switch {
	case algorithm == Ed25519:
		return ed25519.NewKeyFromSeed(random.Bytes(ed25519.SeedSize)), nil
	case algorithm == ECDSA && curves[bits] != nil:
		scalar := random.Bytes((bits + 7) / 8)
		// This keeps the scalar above zero and below the curve's order.
		scalar[0] = 0
		scalar[1] |= 1
		return ecdsa.ParseRawPrivateKey(curves[bits], scalar)
	case algorithm == RSA && primes[bits] != nil:
		return newRSA(random, primes[bits])
	}
	return nil, fmt.Errorf("%s keys of %d bits are not simulated", algorithm, bits)
}

// primes has a small pool of primes for each size of RSA key, and a key is made from any two of them.
// Finding a prime takes a tenth of a second or more, so each is found on first use and shared by the whole process.
var primes = map[int][]func() *big.Int{2048: primePool(1024, 12), 3072: primePool(1536, 4), 4096: primePool(2048, 3)}

const exponent = 65537

func primePool(bits, count int) (pool []func() *big.Int) {
	for i := range count {
		pool = append(pool, sync.OnceValue(func() *big.Int { return findPrime(bits, uint64(bits+i)) }))
	}
	return pool
}

// findPrime returns the first prime that is suitable for RSA, starting from a random number.
func findPrime(bits int, seed uint64) *big.Int {
	random := chance.New(seed)
	start := random.Bytes(bits / 8)
	start[0] |= 0xc0         // With the two top bits set, a product of two primes has the full length.
	start[len(start)-1] |= 1 // Only odd numbers are tried.
	candidate := new(big.Int).SetBytes(start)
	for hasSmallFactor(candidate) || !candidate.ProbablyPrime(0) || !fitsExponent(candidate) {
		candidate.Add(candidate, big.NewInt(2))
	}
	return candidate
}

// fitsExponent reports whether the public exponent has an inverse modulo prime-1.
func fitsExponent(prime *big.Int) bool {
	return new(big.Int).Mod(prime, big.NewInt(exponent)).Int64() != 1
}

// smallFactors is a multiple of every prime under 3000.
var smallFactors = sync.OnceValue(func() *big.Int { return new(big.Int).MulRange(1500, 3000) })

func hasSmallFactor(n *big.Int) bool {
	return new(big.Int).GCD(nil, nil, n, smallFactors()).BitLen() > 1
}

func newRSA(random *chance.Source, pool []func() *big.Int) (*rsa.PrivateKey, error) {
	first := random.IntN(len(pool))
	second := (first + 1 + random.IntN(len(pool)-1)) % len(pool) // This is any index but first.
	p, q := pool[first](), pool[second]()
	one := big.NewInt(1)
	totient := new(big.Int).Mul(new(big.Int).Sub(p, one), new(big.Int).Sub(q, one))
	key := &rsa.PrivateKey{
		PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: exponent},
		D:         new(big.Int).ModInverse(big.NewInt(exponent), totient),
		Primes:    []*big.Int{p, q},
	}
	key.Precompute()
	return key, key.Validate()
}

// Describe returns a public key's algorithm and size.
func Describe(key crypto.PublicKey) (algorithm string, bits int) {
	switch key := key.(type) {
	case *rsa.PublicKey:
		return RSA, key.N.BitLen()
	case *ecdsa.PublicKey:
		return ECDSA, key.Params().BitSize
	}
	return Ed25519, 0
}

// publicKey is implemented by every public key of the standard library.
type publicKey interface {
	Equal(crypto.PublicKey) bool
}

// Matches reports whether public is the public key of key.
func Matches(key crypto.Signer, public crypto.PublicKey) bool {
	return key.Public().(publicKey).Equal(public)
}

// EncodeKey returns PEM, in the algorithm's own form unless pkcs8 is set.
func EncodeKey(key crypto.Signer, pkcs8 bool) ([]byte, error) {
	if key, ok := key.(*rsa.PrivateKey); ok && !pkcs8 {
		return Encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)), nil
	}
	if key, ok := key.(*ecdsa.PrivateKey); ok && !pkcs8 {
		der, err := x509.MarshalECPrivateKey(key)
		return Encode("EC PRIVATE KEY", der), err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return Encode("PRIVATE KEY", der), err
}

// ParseKey reads what [EncodeKey] writes.
func ParseKey(text []byte) (crypto.Signer, error) {
	parsed, err := keyutil.ParsePrivateKeyPEM(text)
	key, signs := parsed.(crypto.Signer)
	if err != nil || !signs {
		return nil, errors.New("error decoding private key PEM block")
	}
	return key, nil
}
