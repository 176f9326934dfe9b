package scripted

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/faults"
	"oplab/sim/internal/loop"
)

// verdictPrefix starts the key of a verdict in the outside world, where a lesson's goal can read it. The value starts
// with the resourceVersion of the script's ConfigMap. The word "survives" follows if no fault changed the result,
// and then "cleans" if the script also cleaned up after a deletion.
const verdictPrefix = "shake/"

// maxReportedPasses is how many of a run's passes a report prints.
const maxReportedPasses = 6

// Verdict is the result of [Shake].
type Verdict struct {
	Passed bool
	// Report is the text for the learner.
	Report string

	operator, record string
}

// Record stores the verdict in a cluster's outside world.
func (v Verdict) Record(cluster *loop.Loop) {
	// This fails only if the outside world is full, and the runs have already reported that.
	_ = cluster.As(apiserver.Admin, "shake").SetOutside(verdictPrefix+v.operator, v.record)
}

// Shake tests a scripted operator on forks of a cluster. It runs the operator once without faults, and then once for
// each of many plans of faults. Every run must have the same result. The name may be empty if one operator is running.
func Shake(ctx context.Context, cluster *loop.Loop, name string, seed uint64) (Verdict, error) {
	h, err := newHarness(cluster, name)
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{operator: h.operator, record: h.scriptVersion}
	baseline, err := h.run(ctx, nil, nil)
	failedBeforeDeletion := baseline.problem != "" && baseline.deletedAt < 0
	if err != nil || failedBeforeDeletion {
		verdict.Report = h.report(baseline, 1)
		return verdict, err
	}
	// If a script only fails to clean up, everything before the deletion can still be tested.
	h.createOnly = baseline.problem != ""

	plans := faults.Plans(baseline.opportunities, seed)
	for i, plan := range plans {
		result, err := h.run(ctx, plan, &baseline)
		if err == nil && result.problem != "" {
			result, err = h.minimize(ctx, result, &baseline)
		}
		if err != nil || result.problem != "" {
			verdict.Report = h.report(result, i+2) // The baseline was run 1.
			return verdict, err
		}
	}
	verdict.record += " survives"
	if h.createOnly {
		const format = "No mishap changed what %s makes, in %d runs. But deleting goes wrong even with none.\n%s"
		verdict.Report = fmt.Sprintf(format, h.operator, len(plans), h.report(baseline, 1))
		return verdict, nil
	}
	verdict.Passed = true
	verdict.record += " cleans"
	verdict.Report = fmt.Sprintf("%s passed %d runs. With crashes, stale reads, conflicts and duplicate events, "+
		"each ended as the calm one did.\n", h.operator, len(plans)+1)
	return verdict, nil
}

// minimize removes each fault from a failed run's plan that is not needed to make the run fail.
func (h harness) minimize(ctx context.Context, failed outcome, baseline *outcome) (outcome, error) {
	for i := len(failed.plan) - 1; i >= 0 && len(failed.plan) > 1; i-- {
		shorter, err := h.run(ctx, slices.Delete(slices.Clone(failed.plan), i, i+1), baseline)
		if err != nil {
			return failed, err
		}
		if shorter.problem != "" {
			failed = shorter
		}
	}
	return failed, nil
}

// report describes a failed run, pass by pass.
func (h harness) report(failed outcome, number int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s failed run %d: %s.\n\n", h.operator, number, failed.problem)
	for i, p := range failed.passes[:min(len(failed.passes), maxReportedPasses)] {
		if i == failed.deletedAt {
			fmt.Fprintf(&text, "%s is deleted\n", h.subject.Name)
		}
		fmt.Fprintf(&text, "Pass %d\n", i+1)
		for _, call := range p.Calls {
			if call.Fault != "" {
				fmt.Fprintf(&text, "  >> %s\n", call.Text)
			} else {
				fmt.Fprintf(&text, "  line %-3d %s\n", call.Line, call.Text)
			}
		}
		if p.Failure != "" && p.Failure != faults.ErrCrashed.Error() {
			fmt.Fprintf(&text, "  error: %s\n", p.Failure)
		}
	}
	if more := len(failed.passes) - maxReportedPasses; more > 0 {
		fmt.Fprintf(&text, "… and %d more\n", more)
	}
	fmt.Fprintf(&text, "\nTo watch it on your own cluster: shake %s --replay %s\n", h.operator, failed.plan)
	return text.String()
}

// Replay prepares the cluster itself to repeat one run. It sets a plan of faults for a new object, and returns the
// manifest of that object, which the caller must apply.
func Replay(cluster *loop.Loop, name, planText string) ([]byte, error) {
	plan, err := faults.ParsePlan(planText)
	if err != nil {
		return nil, err
	}
	h, err := newHarness(cluster, name)
	if err != nil {
		return nil, err
	}
	cluster.SetInjector(h.operator, faults.Injector{Plan: plan, Target: h.key()})
	return h.sample.MarshalJSON()
}
