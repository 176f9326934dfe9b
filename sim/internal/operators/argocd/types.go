package argocd

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

const annotationTracking = "argocd.argoproj.io/tracking-id"

type application struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Project      string      `json:"project"`
		Source       source      `json:"source"`
		Sources      []any       `json:"sources"`
		Destination  destination `json:"destination"`
		HistoryLimit *int        `json:"revisionHistoryLimit"`
		SyncPolicy   struct {
			Automated *struct {
				Enabled    *bool `json:"enabled"`
				Prune      bool  `json:"prune"`
				SelfHeal   bool  `json:"selfHeal"`
				AllowEmpty bool  `json:"allowEmpty"`
			} `json:"automated"`
			SyncOptions []string `json:"syncOptions"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	// Operation is a sync that someone has requested. The controller removes it when the sync has ended.
	Operation *operation `json:"operation,omitempty"`
	Status    struct {
		Sync struct {
			Status   string `json:"status"`
			Revision string `json:"revision,omitempty"`
		} `json:"sync,omitzero"`
		Health         health         `json:"health,omitzero"`
		SourceType     string         `json:"sourceType,omitempty"`
		Resources      []resource     `json:"resources,omitempty"`
		Conditions     []condition    `json:"conditions,omitempty"`
		OperationState operationState `json:"operationState,omitzero"`
		History        []deployment   `json:"history,omitempty"`
	} `json:"status,omitzero"`
}

type source struct {
	RepoURL        string           `json:"repoURL"`
	Path           string           `json:"path,omitempty"`
	TargetRevision string           `json:"targetRevision,omitempty"`
	Chart          string           `json:"chart,omitempty"`
	Helm           helmOptions      `json:"helm,omitzero"`
	Kustomize      kustomizeOptions `json:"kustomize,omitzero"`
	Directory      struct {
		Recurse bool `json:"recurse,omitempty"`
	} `json:"directory,omitzero"`
}

type destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

type health struct {
	Status string `json:"status"`
}

type condition struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

type resource struct {
	Group           string `json:"group,omitempty"`
	Version         string `json:"version"`
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace,omitempty"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	RequiresPruning bool   `json:"requiresPruning,omitempty"`
}

type operation struct {
	InitiatedBy struct {
		Automated bool `json:"automated,omitempty"`
	} `json:"initiatedBy,omitzero"`
	Sync struct {
		Revision string `json:"revision,omitempty"`
		Prune    bool   `json:"prune,omitempty"`
		DryRun   bool   `json:"dryRun,omitempty"`
		Heals    int    `json:"autoHealAttemptsCount,omitempty"`
	} `json:"sync"`
}

type operationState struct {
	Operation  operation   `json:"operation"`
	Phase      string      `json:"phase"`
	Message    string      `json:"message,omitempty"`
	StartedAt  metav1.Time `json:"startedAt"`
	FinishedAt metav1.Time `json:"finishedAt,omitzero"`
	RetryCount int         `json:"retryCount,omitempty"`
	Result     struct {
		Revision string `json:"revision"`
		Source   source `json:"source"`
	} `json:"syncResult,omitzero"`
}

type deployment struct {
	ID         int         `json:"id"`
	Revision   string      `json:"revision"`
	Source     source      `json:"source"`
	DeployedAt metav1.Time `json:"deployedAt"`
}

func kind(version, name string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "argoproj.io", Version: version, Kind: name}
}

func (*application) CustomKind() schema.GroupVersionKind { return kind("v1alpha1", "Application") }

func trackingID(app, group, kind, namespace, name string) string {
	return fmt.Sprintf("%s:%s/%s:%s/%s", app, group, kind, namespace, name)
}

// trackerOf returns the name of the Application that last deployed an object, or "" if there is none.
// The annotation also names the object, so an annotation that was copied from another object is ignored.
func trackerOf(o *object.Object) string {
	id := object.As[metav1.PartialObjectMetadata](o).Annotations[annotationTracking]
	if name, _, _ := strings.Cut(id, ":"); id == trackingID(name, o.Resource.Group, o.Kind, o.Namespace, o.Name) {
		return name
	}
	return ""
}

// lists reports whether the Application's status lists an object, even if another Application deployed it.
func (app *application) lists(o *object.Object) bool {
	return slices.ContainsFunc(app.Status.Resources, func(r resource) bool {
		return r.Group == o.Resource.Group && r.Kind == o.Kind && r.Namespace == o.Namespace && r.Name == o.Name
	})
}
