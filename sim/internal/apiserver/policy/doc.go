// Package policy runs ValidatingAdmissionPolicies and MutatingAdmissionPolicies.
//
// Upstream's dispatchers match the policies, find their parameters and evaluate them. A real API server feeds the
// dispatchers from informers. This package feeds them from the request's cluster instead, so it starts no goroutine.
// Clusters that hold the same policy share its compiled form.
package policy
