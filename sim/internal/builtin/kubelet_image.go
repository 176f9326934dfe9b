package builtin

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/images"
	"oplab/sim/internal/loop"
)

// imagePuller gets the image of one container onto its pod's node. It follows EnsureImageExists.
type imagePuller struct {
	c    *loop.Context
	pod  *corev1.Pod
	spec *corev1.Container
}

func (p imagePuller) node() *corev1.Node {
	return object.Get[corev1.Node](p.c, "", p.pod.Spec.NodeName)
}

func (p imagePuller) isOnNode() bool {
	wanted := images.FullName(p.spec.Image)
	isWanted := func(name string) bool { return name == p.spec.Image || images.FullName(name) == wanted }
	return slices.ContainsFunc(p.node().Status.Images, func(pulled corev1.ContainerImage) bool {
		return slices.ContainsFunc(pulled.Names, isWanted)
	})
}

func (p imagePuller) mustPull() bool {
	return p.spec.ImagePullPolicy == corev1.PullAlways || !p.isOnNode()
}

// refusal returns the phase of a container whose image the kubelet does not even try to pull, or [loop.Waiting].
func (p imagePuller) refusal() loop.Phase {
	if imageNameProblem(p.spec.Image) != "" {
		return loop.BadImageName
	}
	if p.spec.ImagePullPolicy == corev1.PullNever && !p.isOnNode() {
		return loop.NeverPulled
	}
	return loop.Waiting
}

func (p imagePuller) reportRefusal(phase loop.Phase) {
	if phase == loop.BadImageName {
		p.c.Warn(p.pod, "InspectFailed", "%s", imageNameProblem(p.spec.Image))
		p.c.Warn(p.pod, "Failed", "Error: InvalidImageName")
		p.c.RecordProblem(p.pod, "bad image", "cannot start: its image's name is not valid")
		return
	}
	p.c.Warn(p.pod, "ErrImageNeverPull", "%s", neverPulledMessage(p.spec.Image))
	p.c.Warn(p.pod, "Failed", "Error: ErrImageNeverPull")
	p.c.RecordProblem(p.pod, "no image", "cannot start: its image is not on the node, and must not be pulled")
}

// pull pulls the image if that is needed, and reports whether the node has the image now.
func (p imagePuller) pull() bool {
	image := p.spec.Image
	if !p.mustPull() {
		const format = "Container image %q already present on machine and can be accessed by the pod"
		p.c.Event(p.pod, "Pulled", format, image)
		return true
	}
	if problem := images.PullError(image); problem != "" {
		p.c.Warn(p.pod, "Failed", "Failed to pull image %q: %s", image, problem)
		p.c.Warn(p.pod, "Failed", "Error: ErrImagePull")
		p.reportMissingSecrets()
		p.c.RecordProblem(p.pod, "no image", "cannot start: its image was not found")
		return false
	}
	p.c.Event(p.pod, "Pulled", "Successfully pulled image %q in %s (%s including waiting)", image, pullTime, pullTime)
	if !p.isOnNode() {
		node := p.node().DeepCopy()
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{image}})
		_ = p.c.Update(node, "status") // If this fails, the image is only pulled again.
	}
	return true
}

func (p imagePuller) reportMissingSecrets() {
	var missing []string
	for _, secret := range p.pod.Spec.ImagePullSecrets {
		if secret.Name != "" && object.Get[corev1.Secret](p.c, p.pod.Namespace, secret.Name) == nil {
			missing = append(missing, secret.Name)
		}
	}
	if len(missing) > 0 {
		const format = "Unable to retrieve some image pull secrets (%s); attempting to pull the image may not succeed."
		p.c.Warn(p.pod, "FailedToRetrieveImagePullSecret", format, strings.Join(missing, ", "))
	}
}

func imageNameProblem(image string) string {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		const format = "Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: %[2]v"
		return fmt.Sprintf(format, image, err)
	}
	return ""
}

func neverPulledMessage(image string) string {
	return fmt.Sprintf("Container image %q is not present with pull policy of Never", image)
}

// podsWaitingForImage returns the keys of the pods on a node that wait for another pod to pull their image.
func podsWaitingForImage(cluster object.Reader, node *object.Object) (keys []loop.Key) {
	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), "") {
		if o.Node == node.Name && bytes.Contains(o.JSON, []byte("ErrImageNeverPull")) {
			keys = append(keys, loop.KeyOf(o))
		}
	}
	return keys
}
