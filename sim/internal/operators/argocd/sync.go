package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	tried := last.Result.Revision == p.revision && equality.Semantic.DeepEqual(last.Result.Source, p.app.Spec.Source)
	onlyExtra := !slices.ContainsFunc(status.Resources, func(r resource) bool {
		return r.Status != synced && !r.RequiresPruning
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
	decision, failedPhase := kit.Wait("what Git has", "an error").Decision, "Error"
	err := p.blockingErrors()
	if err == nil {
		decision, err = p.apply(asked)
		failedPhase = "Failed"
	}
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
		state.Message = fmt.Sprintf("%v. Retrying attempt #%d", err, state.RetryCount)
	default:
		state.Phase = failedPhase
		state.Message = err.Error()
		p.app.Operation = nil
		p.c.Warn(p.app, "OperationCompleted", "Sync operation to %s failed: %s", p.revision, state.Message)
	}
	p.c.Log("info", "Sync operation ended", "application", p.app.Name, "phase", state.Phase, "message", state.Message)
	return loop.Result{Decision: decision}
}

// addToHistory records the current revision, and drops the oldest entries beyond the limit.
func (p *pass) addToHistory() {
	history := p.app.Status.History
	entry := deployment{Revision: p.revision, Source: p.app.Spec.Source, DeployedAt: p.c.Timestamp()}
	if len(history) > 0 {
		entry.ID = history[len(history)-1].ID + 1
	}
	history = append(slices.Clone(history), entry)
	limit := max(0, ptr.Deref(p.app.Spec.HistoryLimit, keptHistory))
	p.app.Status.History = history[max(0, len(history)-limit):]
}

// blockingErrors returns the conditions that stop a sync before it starts, or nil.
func (p *pass) blockingErrors() error {
	var found []string
	for _, c := range p.app.Status.Conditions {
		if c.Type == invalidSpec || c.Type == comparisonError {
			found = append(found, c.Type+": "+c.Message)
		}
	}
	if found == nil {
		return nil
	}
	return errors.New(strings.Join(found, ";"))
}

// apply checks that the project permits every object, and then writes the objects.
func (p *pass) apply(asked operation) (observe.Decision, error) {
	var refusal error
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.app.Spec.Destination.Namespace}}
	creates := slices.Contains(p.app.Spec.SyncPolicy.SyncOptions, "CreateNamespace=true")
	if creates && namespace.Name != "" && p.c.Stored(namespace) == nil {
		refusal = p.project.refusal(schema.GroupKind{Kind: "Namespace"}, "")
	} else {
		namespace = nil
	}
	for _, obj := range p.target {
		refusal = cmp.Or(refusal, p.project.refusal(obj.GroupVersionKind().GroupKind(), obj.GetNamespace()))
	}
	switch {
	case refusal != nil:
		err := fmt.Errorf("one or more synchronization tasks are not valid: %w", refusal)
		return kit.Wait("what Git has", "a refusal").Decision, err
	case asked.Sync.DryRun:
		return kit.NothingToDo("a dry run", "valid objects").Decision, nil
	}
	decision, err := p.write(namespace, asked.Sync.Prune)
	if err != nil {
		err = fmt.Errorf("one or more objects failed to apply, reason: %w", err)
	}
	return decision, err
}

// write creates a namespace unless it is nil, and applies the objects that are in Git. It may also prune the others.
func (p *pass) write(namespace *corev1.Namespace, prune bool) (observe.Decision, error) {
	changes := kit.Changes{Wanted: len(p.target)}
	if namespace != nil {
		changes.Wanted++
		if err := p.c.Create(namespace); err != nil {
			return changes.Decision(err), err
		}
		changes.Record("Namespace "+namespace.Name, kit.OperationResultCreated)
	}
	for _, obj := range p.target {
		result, err := applyObject(p.c, obj)
		if err != nil {
			return changes.Decision(err), err
		}
		changes.Record(obj.GetKind()+" "+obj.GetName(), result)
	}
	decision := changes.Decision(nil)
	var err error
	for _, o := range p.extra {
		if prune && err == nil {
			err = p.c.DeleteStored(o, metav1.DeletePropagationBackground)
			decision.Do = "sync"
			decision.Write = cmp.Or(decision.Write, "delete "+o.Name)
			decision.Did = cmp.Or(decision.Did, "pruned "+o.Kind+" "+o.Name)
		}
	}
	return decision, err
}
