package scripted

import (
	"fmt"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/faults"
)

// Each inject method is one opportunity for a fault. It asks the injector, and carries out the fault if it must.

// injectStaleRead is called when a pass starts. It can hide the last write of the previous pass from this pass.
func (p *pass) injectStaleRead() {
	p.stale = p.injector.InjectStaleRead(p.key)
	if p.stale != nil {
		p.recordFault(observe.StaleRead)
		p.result.Again = true // When a real cache receives the write, that event causes another pass.
	}
}

// injectCrash is called before each write. It can kill the container, if the pass has already changed something.
func (p *pass) injectCrash() error {
	if p.Changes == 0 || !p.inject(observe.Crash) {
		return nil
	}
	p.crashed = true
	p.c.Exit(exitKilled, faults.ErrCrashed.Error())
	return faults.ErrCrashed
}

// injectConflict is called before each update. It can change the object, so that the API server reports a conflict.
func (p *pass) injectConflict(ref object.Ref) {
	cluster := p.c.Cluster()
	o := ref.In(cluster)
	if o == nil || !p.inject(observe.Conflict) {
		return
	}
	annotations := map[string]string{"oplab.example/touched": fmt.Sprint(cluster.Revision)}
	// If a webhook refuses this write, it refuses the script's write too, and the script reports that error.
	_ = cluster.As(apiserver.Admin, "someone-else").PatchMetadata(o, "annotations", annotations)
}

// injectDuplicate is called after a pass has succeeded. It can queue the key again.
func (p *pass) injectDuplicate() {
	if p.inject(observe.Duplicate) {
		p.result.Again = true
	}
}

func (p *pass) inject(fault observe.Fault) bool {
	if !p.injector.Inject(fault, p.key) {
		return false
	}
	p.recordFault(fault)
	return true
}

func (p *pass) recordFault(fault observe.Fault) {
	p.appendCall(observe.Call{Fault: fault, Text: faults.Describe(fault)})
}
