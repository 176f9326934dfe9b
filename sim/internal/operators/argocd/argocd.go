// Package argocd holds Argo CD's Application CRD. Its controller is not simulated.
package argocd

import "embed"

// Manifests holds the CRD and a sample.
//
//go:embed manifests
var Manifests embed.FS
