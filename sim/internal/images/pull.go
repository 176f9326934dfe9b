// Package images holds what the lab knows about well-known container images: which names and tags exist, and what
// the images do when they start. It never asks a registry. If it cannot tell whether an image exists, the image does.
package images

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/distribution/reference"
)

// library is the folder of Docker's official images. A name with no slash is in this folder.
const library = "docker.io/library/"

// mirrors are other folders that hold the official images.
var mirrors = []string{"public.ecr.aws/docker/library/", "mirror.gcr.io/library/"}

// FullName returns an image's name with its registry and tag, such as docker.io/library/nginx:latest for nginx.
// It returns a name that is not valid unchanged.
func FullName(image string) string {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return image
	}
	return named.String()
}

// Identify returns an image's full name, and its name with a digest. If it has no digest, one is made from its name.
func Identify(image string) (name, id string) {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return image, ""
	}
	name = named.String()
	if _, hasDigest := named.(reference.Digested); hasDigest {
		return name, name
	}
	return name, fmt.Sprintf("%s@sha256:%x", named.Name(), sha256.Sum256([]byte(name)))
}

// split returns an image's repository and tag. An official image's repository has no folder, such as nginx.
// The tag is empty if the image has a digest.
func split(image string) (repository, tag string) {
	named, err := reference.ParseDockerRef(image)
	if err != nil {
		return "", ""
	}
	if tagged, hasTag := named.(reference.Tagged); hasTag {
		tag = tagged.Tag()
	}
	repository = strings.TrimPrefix(named.Name(), library)
	for _, mirror := range mirrors {
		repository = strings.TrimPrefix(repository, mirror)
	}
	return repository, tag
}

// PullError returns containerd's message if an image cannot be pulled, and "" if it can. The name must be valid.
func PullError(image string) string {
	repository, tag := split(image)
	switch known, isKnown := repositories[repository]; {
	case isKnown && tag != "" && !known.mayHave(tag):
		return notFound(image)
	case isKnown:
		return ""
	case !strings.Contains(repository, "/") && !slices.Contains(officialNames, repository):
		return resolveError(image, denied(repository, tag))
	case strings.HasPrefix(repository, labRegistry):
		return notFound(image)
	case isMisspelt(repository):
		return resolveError(image, denied(repository, tag))
	}
	return ""
}

// notFound returns containerd's message for a tag that a registry does not have.
func notFound(image string) string {
	return "rpc error: code = NotFound desc = " + resolveError(image, FullName(image)+": not found")
}

func resolveError(image, cause string) string {
	const format = "failed to pull and unpack image %[1]q: failed to resolve reference %[1]q: %[2]s"
	return fmt.Sprintf(format, FullName(image), cause)
}

// denied returns a registry's answer for a repository that does not exist. It is the same as for a private one.
func denied(repository, tag string) string {
	switch host, name, _ := strings.Cut(repository, "/"); host {
	case "ghcr.io":
		return "failed to authorize: failed to fetch anonymous token: unexpected status from GET request to " +
			"https://ghcr.io/token?scope=" + url.QueryEscape("repository:"+name+":pull") +
			"&service=ghcr.io: 403 Forbidden"
	case "quay.io":
		const format = "unexpected status from HEAD request to https://quay.io/v2/%s/manifests/%s: 401 UNAUTHORIZED"
		return fmt.Sprintf(format, name, tag)
	}
	return "pull access denied, repository does not exist or may require authorization: " +
		"server message: insufficient_scope: authorization failed"
}

// isMisspelt reports whether a repository is one typing mistake away from a known repository in the same folder.
func isMisspelt(repository string) bool {
	const shortest = 6 // Two short names are often that close by chance.
	folder, name := path.Split(repository)
	return folder != "" && slices.ContainsFunc(slices.Collect(maps.Keys(repositories)), func(known string) bool {
		knownFolder, knownName := path.Split(known)
		return knownFolder == folder && len(knownName) >= shortest && oneMistakeApart(name, knownName)
	})
}

// oneMistakeApart reports whether two different names differ by one letter, or by the order of two adjacent letters.
func oneMistakeApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}
