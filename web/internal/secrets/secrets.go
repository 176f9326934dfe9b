// Package secrets digests and compares the tokens, codes and keys that grant access.
package secrets

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
)

// Digest returns the form in which a secret is stored: its SHA-256 sum in hex.
func Digest(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Equal compares two secrets in a time that does not reveal where they differ.
func Equal(given, wanted string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1
}
