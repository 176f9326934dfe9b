package cnpg

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	imageref "github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
)

// managerBinary is where an init container puts the operator's own program, in each pod of a Cluster.
// So a Cluster's image needs to hold only PostgreSQL.
const managerBinary = "/controller/manager"

// inAnyImage describes a subcommand of managerBinary.
func inAnyImage(subcommand string) observe.Image {
	return observe.Image{Repository: postgresRepository, Binary: managerBinary, Subcommand: subcommand}
}

// bootstrapper is what runs in that init container.
func bootstrapper() *loop.Program {
	return &loop.Program{
		Name:  "cnpg-bootstrap",
		Image: observe.Image{Repository: operatorRepository, Subcommand: "bootstrap"},
		Start: func(c *loop.Context) error {
			c.Log("info", "Installing the manager executable", "destination", managerBinary, "version", operatorVersion)
			return nil
		},
	}
}

// jobProgram is what runs in a Job that fills or converts a volume with one of PostgreSQL's tools.
func jobProgram(role, tool string) *loop.Program {
	return &loop.Program{
		Name:  "cnpg-" + role,
		Image: inAnyImage(role),
		Start: func(c *loop.Context) error { return findTool(c, tool) },
	}
}

// findTool fails if the pod's image cannot hold PostgreSQL. The lab knows that only of Docker Hub's official images,
// and takes any other image to hold it.
func findTool(c *loop.Context, tool string) error {
	pod := object.Get[corev1.Pod](c.Network(), c.Pod().Namespace, c.Pod().Name)
	if pod == nil {
		return nil
	}
	image, _ := imageref.ParseNormalizedNamed(pod.Spec.Containers[0].Image) // An invalid name never starts.
	if image == nil {
		return nil
	}
	if name, official := strings.CutPrefix(image.Name(), "docker.io/library/"); !official || name == "postgres" {
		return nil
	}
	c.Log("error", "Error while running PostgreSQL", "error", `exec: "`+tool+`": executable file not found in $PATH`)
	return errors.New("its image does not hold PostgreSQL")
}

// tagOf returns an image's tag, or "" if it has none.
func tagOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	return tag
}

var leadingNumber = regexp.MustCompile(`^\d+`)

// majorOf returns the number that an image's tag starts with, or zero.
func majorOf(image string) int {
	major, _ := strconv.Atoi(leadingNumber.FindString(tagOf(image)))
	return major
}
