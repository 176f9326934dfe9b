package apiserver

import (
	"runtime"
	"strings"

	"k8s.io/apimachinery/pkg/version"
)

// kubernetesVersion is the release that the k8s.io libraries come from. A test checks that it matches go.mod.
const kubernetesVersion = "v1.37.2"

// Version returns what the server reports at /version.
func Version() version.Info {
	numbers := strings.Split(strings.TrimPrefix(kubernetesVersion, "v"), ".")
	return version.Info{
		Major: numbers[0], Minor: numbers[1], GitVersion: kubernetesVersion,
		GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
}
