package grafana

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const (
	finalizer    = "operator.grafana.com/finalizer"
	synchronized = "DashboardSynchronized"
	unmatched    = "NoMatchingInstance"
)

type dashboard struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector       *metav1.LabelSelector `json:"instanceSelector"`
		CrossNamespace bool                  `json:"allowCrossNamespaceImport"`
		JSON           string                `json:"json"`
	} `json:"spec"`
	Status struct {
		Unmatched  bool           `json:"NoMatchingInstances,omitempty"`
		UID        string         `json:"uid,omitempty"`
		LastResync metav1.Time    `json:"lastResync,omitzero"`
		Conditions kit.Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

func (*dashboard) CustomKind() schema.GroupVersionKind { return group.WithKind("GrafanaDashboard") }

// reconcileDashboard pushes a dashboard to each ready Grafana that it selects.
// Each Grafana lists its dashboards in its status.
func reconcileDashboard(c *loop.Context, d *dashboard) (loop.Result, error) {
	var model struct{ UID string }
	parseErr := json.Unmarshal([]byte(d.Spec.JSON), &model)
	deleting := d.DeletionTimestamp != nil
	next := new(*d)
	next.Status.UID = cmp.Or(model.UID, string(d.UID))

	var pushed []string
	matches := 0
	prefix := d.Namespace + "/" + d.Name + "/"
	for _, g := range object.List[grafana](c, "") {
		selected := (g.Namespace == d.Namespace || d.Spec.CrossNamespace) && object.Selects(d.Spec.Selector, g.Labels)
		if selected && g.Status.StageStatus != "success" && !deleting {
			// This Grafana is not running yet. When its status changes, that causes another reconcile.
			continue
		}
		// Remove the dashboard from the Grafana's list, and add it again only if it belongs there.
		updated := new(*g)
		updated.Status.Dashboards = slices.DeleteFunc(slices.Clone(g.Status.Dashboards), func(entry string) bool {
			return strings.HasPrefix(entry, prefix)
		})
		if selected && !deleting {
			matches++
			if parseErr == nil {
				updated.Status.Dashboards = append(updated.Status.Dashboards, prefix+next.Status.UID)
				slices.Sort(updated.Status.Dashboards)
			}
		}
		if len(updated.Status.Dashboards) > len(g.Status.Dashboards) {
			pushed = append(pushed, g.Name)
		}
		if err := c.Patch(g, updated, "status"); err != nil {
			return loop.Result{}, err
		}
	}
	// The finalizer keeps a deleted dashboard until the loop above has removed it from every Grafana.
	if changed, err := kit.SetFinalizer(c, d, finalizer, !deleting); deleting || changed && err != nil {
		return loop.Result{}, err
	}

	status := &next.Status
	result := kit.NothingToDo("a Grafana", words.Count(matches, "Grafana"))
	status.Unmatched = matches == 0
	if status.Unmatched {
		status.Conditions.Remove(synchronized)
		const message = "None of the available Grafana instances matched the selector, skipping reconciliation"
		status.Conditions.SetObserved(c, d, kit.When(unmatched, true, "EmptyAPIReply", message))
		return kit.Wait("a Grafana", "none"), c.Patch(d, next, "status")
	}
	outcome := kit.When(synchronized, true, "ApplySuccessful",
		fmt.Sprintf("Dashboard was successfully applied to %d instances", matches))
	if parseErr != nil {
		outcome = kit.When(synchronized, false, "InvalidModelResolution",
			"spec.json is not a dashboard, and other sources are not simulated: "+parseErr.Error())
	} else if len(pushed) > 0 || status.Conditions.Get(synchronized).ObservedGeneration != d.Generation {
		status.LastResync = c.Timestamp()
		did := "pushed it to " + words.Count(matches, "Grafana")
		result, _ = kit.Act("it in Grafana", "not there", "push", "call Grafana", did, nil)
	}
	status.Conditions.Remove(unmatched)
	status.Conditions.SetObserved(c, d, outcome)
	return result, c.Patch(d, next, "status")
}
