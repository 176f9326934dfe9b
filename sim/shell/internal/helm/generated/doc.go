// Package generated holds the starter chart of helm create. It is what chartutil.Create writes, in the module
// helm.sh/helm/v4 (Apache License 2.0, The Helm Authors).
package generated

//go:generate go run ../genstarter starter.go
