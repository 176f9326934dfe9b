package sim

import "oplab/sim/internal/apiserver/token"

// MarkTokens puts a mark in the ServiceAccount tokens that the cluster issues from now on. Forks do not inherit it.
// All forks of a snapshot accept each other's tokens, so a program that opens a fork to a network must check the mark
// with [TokenMark].
func (c *Cluster) MarkTokens(mark string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loop.TokenMark = mark
}

// TokenMark returns the mark in a token, or "". It does not check the token's signature, which the API server does.
func TokenMark(serviceAccountToken string) string { return token.MarkOf(serviceAccountToken) }
