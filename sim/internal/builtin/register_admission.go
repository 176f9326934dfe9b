package builtin

import "oplab/sim/internal/loop"

func admissionControllers() []*loop.Controller { return nil }
