package builtin

import "oplab/sim/internal/loop"

func nodeControllers() []*loop.Controller {
	return []*loop.Controller{managed("node-controller", nodeController())}
}
