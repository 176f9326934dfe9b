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
	// Repeated self-heals wait three times as long each time, between these bounds, until there has been calm for coolDown.
	firstHeal = 2 * time.Second
	lastHeal  = 300 * time.Second
	coolDown  = 330 * time.Second

	// An automated sync that fails is tried again, after a delay that doubles between these bounds.
	maxRetries = 5
	firstRetry = 5 * time.Second
	lastRetry  = 3 * time.Minute

	keptHistory = 10
)

// decide asks for a sync if the policy calls for one. Without selfHeal, it syncs each revision once and leaves drift alone.
func (p *pass) decide() loop.Result {
	status, policy := &p.app.Status, p.app.Spec.SyncPolicy.Automated
	last, idle := status.OperationState, kit.Rest("what Git has", "drift")
	tried := last.Result.Revision == p.revision && last.Result.Source == p.app.Spec.Source
	onlyExtra := !slices.ContainsFunc(status.Resources, func(r resource) bool { return r.Status == outOfSync && !r.RequiresPruning })
	switch {
	case status.Sync.Status == synced:
		return kit.Rest("what Git has", "the same")
	case policy == nil || !ptr.Deref(policy.Enabled, true) || onlyExtra && !policy.Prune:
		return idle
	case tried && last.Phase != "Succeeded":
		p.note("SyncError", "Failed last sync attempt to [%s]: %s", p.revision, last.Message)
		return idle
	case tried && !policy.SelfHeal:
		return idle
	case len(p.target) == 0 && !policy.AllowEmpty:
		p.note("SyncError", "Skipping sync attempt to [%s]: auto-sync will wipe out all resources", p.revision)
		return idle
	}

	next := &operation{}
	next.InitiatedBy.Automated, next.Sync.Revision, next.Sync.Prune = true, p.revision, policy.Prune
	if calm := p.c.Now().Sub(last.FinishedAt.Time); tried {
		if next.Sync.Heals = 1; calm < coolDown {
			next.Sync.Heals += last.Operation.Sync.Heals
		}
		delay := time.Duration(0)
		for range next.Sync.Heals - 1 {
			delay = min(max(3*delay, firstHeal), lastHeal)
		}
		if calm < delay {
			return loop.Result{RequeueAfter: delay - calm, Decision: kit.Wait("what Git has", "drift").Decision}
		}
	}
	p.app.Operation = next
	p.c.Event(p.app, "OperationStarted", "Initiated automated sync to '%s'", p.revision)
	return kit.Wait("what Git has", "drift")
}

// sync carries out the operation, whether the policy or a person asked for it.
func (p *pass) sync() loop.Result {
	asked, state := *p.app.Operation, &p.app.Status.OperationState
	if state.Phase != "Running" {
		*state = operationState{Operation: asked, Phase: "Running", StartedAt: p.c.Timestamp()}
	} else if wait := state.FinishedAt.Add(loop.Backoff(firstRetry, lastRetry, state.RetryCount-1)).Sub(p.c.Now()); wait > 0 {
		return loop.Result{RequeueAfter: wait, Decision: kit.Wait("what Git has", "a failure").Decision}
	}
	decision, err := p.apply(asked)
	state.FinishedAt, state.Result.Revision, state.Result.Source = p.c.Timestamp(), p.revision, p.app.Spec.Source
	switch {
	case err == nil:
		state.Phase, state.Message, p.app.Operation = "Succeeded", "successfully synced (all tasks run)", nil
		history, entry := p.app.Status.History, deployment{Revision: p.revision, Source: p.app.Spec.Source, DeployedAt: p.c.Timestamp()}
		if len(history) > 0 {
			entry.ID = history[len(history)-1].ID + 1
		}
		if asked.Sync.Heals == 0 && !asked.Sync.DryRun {
			p.app.Status.History = append(slices.Clone(history[max(0, len(history)+1-keptHistory):]), entry)
		}
		p.c.Event(p.app, "OperationCompleted", "Sync operation to %s succeeded", p.revision)
	case asked.InitiatedBy.Automated && state.RetryCount < maxRetries:
		state.RetryCount++
		state.Message = fmt.Sprintf("one or more objects failed to apply, reason: %v. Retrying attempt #%d", err, state.RetryCount)
	default:
		state.Phase, state.Message, p.app.Operation = "Failed", fmt.Sprintf("one or more objects failed to apply, reason: %v", err), nil
		p.c.Warn(p.app, "OperationCompleted", "Sync operation to %s failed: %s", p.revision, state.Message)
	}
	p.c.Log("info", "Sync operation ended", "application", p.app.Name, "phase", state.Phase, "message", state.Message)
	return loop.Result{Decision: decision}
}

func (p *pass) apply(asked operation) (observe.Decision, error) {
	if asked.Sync.DryRun {
		return kit.Rest("a dry run", "valid objects").Decision, nil // It checks only the manifests, and those in the lab's Git are sound.
	}
	var wanted []metav1.Object
	if slices.Contains(p.app.Spec.SyncPolicy.SyncOptions, "CreateNamespace=true") {
		wanted = append(wanted, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.app.Spec.Destination.Namespace}})
	}
	for _, obj := range p.target {
		wanted = append(wanted, obj)
	}
	decision, err := kit.Keep(p.c, wanted...)
	for _, o := range p.extra {
		if asked.Sync.Prune && err == nil {
			err = p.c.DeleteStored(o, metav1.DeletePropagationBackground)
			decision.Do, decision.Write, decision.Did = "sync", cmp.Or(decision.Write, "delete "+o.Name), cmp.Or(decision.Did, "pruned "+o.Kind+" "+o.Name)
		}
	}
	return decision, err
}
