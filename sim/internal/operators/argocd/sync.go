package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const (
	// Each repeated self-heal waits three times as long as the one before, between these bounds.
	// The delay starts again from zero when there has been no sync for coolDown.
	firstHeal = 2 * time.Second
	lastHeal  = 300 * time.Second
	coolDown  = 330 * time.Second

	// An automated sync that fails is tried again, after a delay that doubles between these bounds.
	maxRetries = 5
	firstRetry = 5 * time.Second
	lastRetry  = 3 * time.Minute

	keptHistory = 10
)

// autoSync requests a sync if the sync policy allows it. The next reconcile runs that sync.
// Without selfHeal, it syncs each revision once, and does not correct later changes to the cluster.
func (p *pass) autoSync() loop.Result {
	status := &p.app.Status
	policy := p.app.Spec.SyncPolicy.Automated
	last := status.OperationState
	idle := kit.NothingToDo("what Git has", "drift")
	tried := last.Result.Revision == p.revision && last.Result.Source == p.app.Spec.Source
	onlyExtra := !slices.ContainsFunc(status.Resources, func(r resource) bool {
		return r.Status == outOfSync && !r.RequiresPruning
	})
	switch {
	case status.Sync.Status == synced:
		return kit.NothingToDo("what Git has", "the same")
	case policy == nil || !ptr.Deref(policy.Enabled, true) || onlyExtra && !policy.Prune:
		// Only a user may start this sync.
		return idle
	case tried && last.Phase != "Succeeded":
		// The same revision would fail again.
		p.addCondition("SyncError", "Failed last sync attempt to [%s]: %s", p.revision, last.Message)
		return idle
	case tried && !policy.SelfHeal:
		// Git has not changed, so someone has changed the cluster.
		return idle
	case len(p.target) == 0 && !policy.AllowEmpty:
		// An empty folder is more often a mistake than a request to delete everything.
		p.addCondition("SyncError", "Skipping sync attempt to [%s]: auto-sync will wipe out all resources", p.revision)
		return idle
	}

	next := &operation{}
	next.InitiatedBy.Automated = true
	next.Sync.Revision = p.revision
	next.Sync.Prune = policy.Prune
	if tried {
		// This sync is a self-heal. The delay limits the writes if something else keeps changing the objects.
		sinceLast := p.c.Now().Sub(last.FinishedAt.Time)
		next.Sync.Heals = 1
		if sinceLast < coolDown {
			next.Sync.Heals += last.Operation.Sync.Heals
		}
		delay := time.Duration(0)
		for range next.Sync.Heals - 1 {
			delay = min(max(3*delay, firstHeal), lastHeal)
		}
		if sinceLast < delay {
			return loop.Result{RequeueAfter: delay - sinceLast, Decision: kit.Wait("what Git has", "drift").Decision}
		}
	}
	p.app.Operation = next
	p.c.Event(p.app, "OperationStarted", "Initiated automated sync to '%s'", p.revision)
	return kit.Wait("what Git has", "drift")
}

// sync runs the Application's operation, which either the sync policy or a user has requested.
func (p *pass) sync() loop.Result {
	asked := *p.app.Operation
	state := &p.app.Status.OperationState
	if state.Phase != "Running" {
		*state = operationState{Operation: asked, Phase: "Running", StartedAt: p.c.Timestamp()}
	} else {
		// An earlier attempt has failed.
		delay := loop.Backoff(firstRetry, lastRetry, state.RetryCount-1)
		if wait := state.FinishedAt.Add(delay).Sub(p.c.Now()); wait > 0 {
			return loop.Result{RequeueAfter: wait, Decision: kit.Wait("what Git has", "a failure").Decision}
		}
	}
	decision, err := p.apply(asked)
	state.FinishedAt = p.c.Timestamp()
	state.Result.Revision = p.revision
	state.Result.Source = p.app.Spec.Source
	switch {
	case err == nil:
		state.Phase = "Succeeded"
		state.Message = "successfully synced (all tasks run)"
		p.app.Operation = nil
		if asked.Sync.Heals == 0 && !asked.Sync.DryRun {
			p.addToHistory()
		}
		p.c.Event(p.app, "OperationCompleted", "Sync operation to %s succeeded", p.revision)
	case asked.InitiatedBy.Automated && state.RetryCount < maxRetries:
		state.RetryCount++
		state.Message = fmt.Sprintf("one or more objects failed to apply, reason: %v. Retrying attempt #%d",
			err, state.RetryCount)
	default:
		state.Phase = "Failed"
		state.Message = fmt.Sprintf("one or more objects failed to apply, reason: %v", err)
		p.app.Operation = nil
		p.c.Warn(p.app, "OperationCompleted", "Sync operation to %s failed: %s", p.revision, state.Message)
	}
	p.c.Log("info", "Sync operation ended", "application", p.app.Name, "phase", state.Phase, "message", state.Message)
	return loop.Result{Decision: decision}
}

// addToHistory records the current revision, and drops the oldest entries beyond keptHistory.
func (p *pass) addToHistory() {
	history := p.app.Status.History
	entry := deployment{Revision: p.revision, Source: p.app.Spec.Source, DeployedAt: p.c.Timestamp()}
	if len(history) > 0 {
		entry.ID = history[len(history)-1].ID + 1
	}
	kept := history[max(0, len(history)+1-keptHistory):]
	p.app.Status.History = append(slices.Clone(kept), entry)
}

// apply creates and updates the objects that are in Git. If the operation asks for pruning, it deletes the others.
func (p *pass) apply(asked operation) (observe.Decision, error) {
	if asked.Sync.DryRun {
		// A dry run checks only the manifests, and all manifests in the lab's Git are valid.
		return kit.NothingToDo("a dry run", "valid objects").Decision, nil
	}
	var wanted []metav1.Object
	if slices.Contains(p.app.Spec.SyncPolicy.SyncOptions, "CreateNamespace=true") {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.app.Spec.Destination.Namespace}}
		wanted = append(wanted, namespace)
	}
	for _, obj := range p.target {
		wanted = append(wanted, obj)
	}
	decision, err := kit.CreateOrUpdateAll(p.c, wanted...)
	for _, o := range p.extra {
		if asked.Sync.Prune && err == nil {
			err = p.c.DeleteStored(o, metav1.DeletePropagationBackground)
			decision.Do = "sync"
			decision.Write = cmp.Or(decision.Write, "delete "+o.Name)
			decision.Did = cmp.Or(decision.Did, "pruned "+o.Kind+" "+o.Name)
		}
	}
	return decision, err
}
