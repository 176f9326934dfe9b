package argocd

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/argocd/pattern"
	"oplab/sim/internal/operators/kit"
)

// commit is a folder of a repository at one point in its history. Its refs are the branches and tags that name it.
type commit struct {
	repository, path string
	refs             []string
	// tool is what turns the folder into objects. A chart has no file.
	tool string
	file kit.File
}

// The tools, by the names that an Application's status gives them.
const (
	toolDirectory = "Directory"
	toolHelm      = "Helm"
	toolKustomize = "Kustomize"
)

const (
	examples = "https://github.com/argoproj/argocd-example-apps"
	shop     = "https://oplab.example/git/shop"
)

// commits holds everything in the lab's Git repositories. Nobody can push to them,
// so a learner changes targetRevision to get the effect of a new commit.
var commits = []commit{
	{examples, "guestbook", []string{"master", "HEAD"}, toolDirectory, kit.Manifest(files, "guestbook.yaml", nil)},
	{examples, "helm-guestbook", []string{"master", "HEAD"}, toolHelm, nil},
	{
		examples, "kustomize-guestbook", []string{"master", "HEAD"},
		toolKustomize, kit.Manifest(files, "guestbook.yaml", nil),
	},
	{shop, "shop", []string{"v1"}, toolDirectory, kit.Manifest(files, "shop.yaml", 1)},
	{shop, "shop", []string{"v2", "main", "HEAD"}, toolDirectory, kit.Manifest(files, "shop.yaml", 2)},
	{shop, "shop", []string{"empty"}, toolDirectory, kit.Text("# Everything has been removed.\n")},
}

// otherExamples are the folders of the real repository of examples that the lab does not have.
var otherExamples = strings.Fields(`applicationset apps blue-green helm-dependency helm-hooks jsonnet-guestbook
	jsonnet-guestbook-tla plugins pre-post-sync sock-shop sync-waves`)

// maxSourceBytes bounds the options of a source, which are rendered in every reconcile.
const maxSourceBytes = 8 << 10

// notSimulated is an error that the lab causes, and that the real Argo CD would not have.
type notSimulated string

func (e notSimulated) Error() string { return "oplab: " + string(e) }

func (c commit) id() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.repository+c.refs[0])))[:40]
}

// checkOut asks the repo server for the commit that a source names.
func checkOut(c *loop.Context, from source) (commit, error) {
	service, _, _ := strings.Cut(cmp.Or(c.Flag("repo-server"), "argocd-repo-server"), ":")
	if _, _, err := registry.Dial(c.Network(), c.Pod().Namespace, service, 8081); err != nil {
		return commit{}, fmt.Errorf("rpc error: code = Unavailable desc = connection error: %w", err)
	}
	repository := pattern.NormalizeURL(strings.TrimSuffix(from.RepoURL, "/"))
	if repository != examples && repository != shop || from.Chart != "" {
		return commit{}, notSimulated("The lab has no internet. It has only the Git repositories " +
			examples + ".git and " + shop + ".git.")
	}
	ref := cmp.Or(from.TargetRevision, "HEAD")
	folders := slices.DeleteFunc(slices.Clone(commits), func(c commit) bool {
		return c.repository != repository || !slices.Contains(c.refs, ref) && c.id() != ref
	})
	folder := path.Clean(from.Path)
	top, _, _ := strings.Cut(folder, "/")
	switch i := slices.IndexFunc(folders, func(c commit) bool { return c.path == folder }); {
	case i >= 0:
		return folders[i], nil
	case len(folders) == 0:
		return commit{}, fmt.Errorf("unable to resolve '%s' to a commit SHA", ref)
	case folder == ".":
		return commit{}, notSimulated("The lab cannot deploy the top folder of a repository. Name a folder in it.")
	case repository == examples && slices.Contains(otherExamples, top):
		return commit{}, notSimulated("The real repository has the folder " + top + ", but the lab's copy has only " +
			"guestbook, helm-guestbook and kustomize-guestbook.")
	}
	return commit{}, fmt.Errorf("%s: app path does not exist", from.Path)
}

// render returns the objects of the commit's folder, with the options of an Application's source.
func (c commit) render(application string, from source) ([]*unstructured.Unstructured, error) {
	if text, _ := json.Marshal(from); len(text) > maxSourceBytes {
		return nil, notSimulated(fmt.Sprintf("A source in the lab may have %d bytes at most.", maxSourceBytes))
	}
	switch asked := from.tools(); {
	case len(asked) > 1:
		return nil, fmt.Errorf("multiple application sources defined: %s", strings.Join(asked, ","))
	case len(asked) == 0 || asked[0] == c.tool:
		// The folder's files decide which tool is used, unless the source has options for one.
	case asked[0] == toolHelm:
		return nil, fmt.Errorf("error reading helm chart from %s/Chart.yaml: no such file or directory", c.path)
	case asked[0] == toolKustomize:
		return nil, fmt.Errorf("unable to find one of 'kustomization.yaml', 'kustomization.yml' or 'Kustomization' "+
			"in directory '%s'", c.path)
	default:
		return nil, notSimulated("The lab cannot read this folder as plain manifests. Remove spec.source.directory.")
	}
	if c.tool == toolHelm {
		return renderChart(c.path, application, from.Helm)
	}
	objects, err := kit.Objects(c.file)
	if err == nil && c.tool == toolKustomize {
		err = kustomize(objects, from.Kustomize)
	}
	return objects, err
}

// tools names the tools that a source has options for.
func (s source) tools() (names []string) {
	if !reflect.ValueOf(s.Kustomize).IsZero() {
		names = append(names, toolKustomize)
	}
	if !reflect.ValueOf(s.Helm).IsZero() {
		names = append(names, toolHelm)
	}
	if s.Directory.Recurse {
		names = append(names, toolDirectory)
	}
	return names
}
