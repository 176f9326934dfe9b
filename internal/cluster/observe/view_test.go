package observe

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAKindIsFoundByEachOfItsNames(t *testing.T) {
	view := View{Kinds: []Kind{{
		GroupVersionKind: schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Database"},
		Resource:         schema.GroupResource{Group: "example.com", Resource: "databases"},
		ShortNames:       []string{"db"},
	}}}
	for name, want := range map[string]bool{
		"Database": true, "database": true, "databases": true, "databases.example.com": true, "db": true,
		"databases.other.com": false, "data": false,
	} {
		if _, found := view.Kind(name); found != want {
			t.Errorf("%s: got %v, want %v", name, found, want)
		}
	}
}

func TestAnImageIsRecognizedByItsRepositoryAndSubcommand(t *testing.T) {
	image := Image{Repository: "example.com/op", Subcommand: "run"}
	run := []string{"run"}
	for _, test := range []struct {
		container corev1.Container
		want      bool
	}{
		{corev1.Container{Image: "example.com/op", Args: run}, true},
		{corev1.Container{Image: "example.com/op:v1", Command: run}, true},
		{corev1.Container{Image: "example.com/op@sha256:0", Args: run}, true},
		{corev1.Container{Image: "example.com/op:v1"}, false},
		{corev1.Container{Image: "example.com/operator", Args: run}, false},
	} {
		if got := image.RunsIn(test.container); got != test.want {
			t.Errorf("%s with the arguments %v: got %v", test.container.Image, test.container.Args, got)
		}
	}
}
