package argocd

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// commit is a folder of a repository at one point in its history. Its refs are the branches and tags that name it.
type commit struct {
	repository, path string
	refs             []string
	file             kit.File
}

const (
	examples = "https://github.com/argoproj/argocd-example-apps"
	shop     = "https://oplab.example/git/shop"
)

// commits holds everything in the lab's Git repositories. Nobody can push to them,
// so a learner changes targetRevision to get the effect of a new commit.
var commits = []commit{
	{examples, "guestbook", []string{"master", "HEAD"}, kit.Manifest(files, "guestbook.yaml", nil)},
	{shop, "shop", []string{"v1"}, kit.Manifest(files, "shop.yaml", 1)},
	{shop, "shop", []string{"v2", "main", "HEAD"}, kit.Manifest(files, "shop.yaml", 2)},
	{shop, "shop", []string{"empty"}, kit.Text("# Everything has been removed.\n")},
}

func (c commit) id() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.repository+c.refs[0])))[:40]
}

// checkOut asks the repo server for a folder. It returns the folder's objects and the ID of their commit.
func checkOut(c *loop.Context, from source) ([]*unstructured.Unstructured, string, error) {
	service, _, _ := strings.Cut(cmp.Or(c.Flag("repo-server"), "argocd-repo-server"), ":")
	if _, _, err := registry.Dial(c.Network(), c.Pod().Namespace, service, 8081); err != nil {
		return nil, "", fmt.Errorf("rpc error: code = Unavailable desc = connection error: %w", err)
	}
	repository := strings.TrimSuffix(strings.TrimSuffix(from.RepoURL, "/"), ".git")
	ref := cmp.Or(from.TargetRevision, "HEAD")
	i := slices.IndexFunc(commits, func(c commit) bool {
		return c.repository == repository && (slices.Contains(c.refs, ref) || c.id() == ref)
	})
	switch {
	case repository != examples && repository != shop:
		return nil, "", fmt.Errorf("the lab has no internet, only the repositories %s.git and %s.git", examples, shop)
	case i < 0:
		return nil, "", fmt.Errorf("unable to resolve '%s' to a commit SHA", ref)
	case path.Clean(from.Path) != commits[i].path:
		return nil, "", fmt.Errorf("%s: app path does not exist", from.Path)
	}
	objects, err := kit.Objects(commits[i].file)
	return objects, commits[i].id(), err
}
