// Package operators is the catalog: what known images do when they run, and the offline web
// that serves their manifests.
package operators

import (
	"errors"

	"oplab/internal/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/cnpg"
)

// Programs returns every image that does more than just run.
func Programs() []*loop.Program {
	return []*loop.Program{
		cnpg.Operator(),
		cnpg.InstanceManager(),
		{Name: "missing", Image: observe.Image{Repository: "oplab.example/missing"}, Unpullable: true},
		{Name: "crash", Image: observe.Image{Repository: "oplab.example/crash"}, Start: func(c *loop.Context) error {
			c.Log("error", "this image always exits with an error")
			return errors.New("it exited with an error")
		}},
	}
}
