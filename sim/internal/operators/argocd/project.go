package argocd

import (
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/operators/argocd/pattern"
)

// thisCluster is the only cluster that the lab's Argo CD knows.
var thisCluster = destination{Server: "https://kubernetes.default.svc", Name: "in-cluster"}

// project is an AppProject. It limits where its Applications may read from, and what they may deploy where.
type project struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SourceRepos      []string      `json:"sourceRepos"`
		Destinations     []destination `json:"destinations"`
		ClusterAllowed   []kindPattern `json:"clusterResourceWhitelist,omitempty"`
		ClusterDenied    []kindPattern `json:"clusterResourceBlacklist,omitempty"`
		NamespaceAllowed []kindPattern `json:"namespaceResourceWhitelist,omitempty"`
		NamespaceDenied  []kindPattern `json:"namespaceResourceBlacklist,omitempty"`
	} `json:"spec"`
}

type kindPattern struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

func (*project) CustomKind() schema.GroupVersionKind { return kind("v1alpha1", "AppProject") }

// check returns the reasons why an Application is invalid in this project. It follows ValidatePermissions.
func (p *project) check(app *application) (problems []string) {
	from, to := app.Spec.Source, app.Spec.Destination
	switch {
	case from.RepoURL == "" || from.Path == "" && from.Chart == "":
		return []string{"spec.source.repoURL and either spec.source.path or spec.source.chart are required"}
	case from.Chart != "" && from.TargetRevision == "":
		return []string{"spec.source.targetRevision is required if the manifest source is a helm chart"}
	}
	if problem := unknownCluster(to); problem != "" {
		problems = append(problems, problem)
	} else if !p.permitsNamespace(to.Namespace) {
		problems = append(problems, fmt.Sprintf("application destination server '%s' and namespace '%s' do not match "+
			"any of the allowed destinations in project '%s'", to.Server+to.Name, to.Namespace, p.Name))
	}
	if !p.permitsRepository(from.RepoURL) {
		problems = append(problems,
			fmt.Sprintf("application repo %s is not permitted in project '%s'", from.RepoURL, p.Name))
	}
	return problems
}

// unknownCluster says why a destination does not name thisCluster, or returns "". It follows GetDestinationCluster.
func unknownCluster(to destination) string {
	switch {
	case to.Server != "" && to.Name != "":
		return "application destination can't have both name and server defined: " + to.Name + " " + to.Server
	case to.Server == "" && to.Name == "":
		return "Destination server missing from app spec"
	case to.Server != "" && strings.TrimRight(to.Server, "/") != thisCluster.Server:
		const format = "error getting cluster by server %q: rpc error: code = NotFound desc = cluster %[1]q not found"
		return fmt.Sprintf(format, to.Server)
	case to.Name != "" && to.Name != thisCluster.Name:
		return "there are no clusters with this name: " + to.Name
	}
	return ""
}

// permitsRepository follows IsSourcePermitted. A pattern that starts with ! denies what it matches,
// and permits everything else.
func (p *project) permitsRepository(address string) (permitted bool) {
	for _, entry := range p.Spec.SourceRepos {
		glob, denies := strings.CutPrefix(entry, "!")
		glob = pattern.NormalizeURL(glob)
		matches := pattern.MatchPath(glob, pattern.NormalizeURL(address))
		if denies && matches {
			return false
		}
		permitted = permitted || denies || matches || glob == "*"
	}
	return permitted
}

// permitsNamespace reports whether a namespace of thisCluster is a destination. It follows isDestinationMatched.
func (p *project) permitsNamespace(namespace string) (permitted bool) {
	// test reports whether an entry lets a value through, and whether it is a pattern with ! that stops the value.
	test := func(entry, value string) (passes, stops bool) {
		glob, denies := strings.CutPrefix(entry, "!")
		matches := pattern.Match(glob, value)
		return matches != denies, matches && denies
	}
	for _, entry := range p.Spec.Destinations {
		namePasses, nameStops := test(entry.Name, thisCluster.Name)
		serverPasses, serverStops := test(entry.Server, thisCluster.Server)
		namespacePasses, namespaceStops := test(entry.Namespace, namespace)
		switch {
		case (namePasses || serverPasses) && namespacePasses:
			permitted = true
		case nameStops, serverStops && namespacePasses, namespaceStops && serverPasses:
			return false
		}
	}
	return permitted
}

// permitsKind follows IsGroupKindNamePermitted. Without lists, a project permits every kind that has a namespace,
// and no other kind.
func (p *project) permitsKind(gk schema.GroupKind, namespaced bool) bool {
	listed := func(list []kindPattern) bool {
		return slices.ContainsFunc(list, func(entry kindPattern) bool {
			group, _ := path.Match(entry.Group, gk.Group) // A malformed pattern matches nothing.
			kind, _ := path.Match(entry.Kind, gk.Kind)
			return group && kind
		})
	}
	if namespaced {
		return (p.Spec.NamespaceAllowed == nil || listed(p.Spec.NamespaceAllowed)) && !listed(p.Spec.NamespaceDenied)
	}
	// The default project permits everything until someone edits it.
	untouched := p.Name == "default" && p.Generation == 1
	return (untouched || listed(p.Spec.ClusterAllowed)) && !listed(p.Spec.ClusterDenied)
}

// refusal returns the reason why a sync may not write an object, or nil. It follows validateSyncPermissions.
func (p *project) refusal(gk schema.GroupKind, namespace string) error {
	switch {
	case !p.permitsKind(gk, namespace != ""):
		return fmt.Errorf("resource %s:%s is not permitted in project %s", gk.Group, gk.Kind, p.Name)
	case namespace != "" && !p.permitsNamespace(namespace):
		return fmt.Errorf("namespace %s is not permitted in project '%s'", namespace, p.Name)
	}
	return nil
}
