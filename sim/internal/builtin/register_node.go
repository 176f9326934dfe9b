package builtin

import "oplab/sim/internal/loop"

func nodeControllers() []*loop.Controller {
	return []*loop.Controller{
		nodeStatusController(),
		managed("node-controller", nodeController()),
		managed("node-controller", taintEvictionController()),
		managed("pod-garbage-collector", podGarbageCollector()),
		managed("ephemeral-volume-controller", ephemeralVolumeController()),
		managed("expand-controller", volumeExpander()),
		localPathProvisioner(),
	}
}
