package scripted

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/loop"
)

// A shake tries each mishap alone at each of its chances, up to maxChance, and then so many mixes of up to maxMix.
const maxChance, mixes, maxMix = 6, 24, 4

// verdictPrefix starts the key of a verdict in the outside world, where a lesson's goal can find it. Its value is the
// resourceVersion of the script's ConfigMap, then "survives" if no mishap made a difference, then "cleans" if it passed.
const verdictPrefix = "shake/"

// Verdict is the outcome of a shake.
type Verdict struct {
	Passed bool
	Report string

	operator, record string
}

// Record notes the verdict in a cluster's outside world.
func (v Verdict) Record(cluster *loop.Loop) {
	_ = cluster.As(apiserver.Admin, "shake").SetOutside(verdictPrefix+v.operator, v.record) // A full world has been reported in the runs.
}

// Shake tests a scripted operator on forks of a cluster. The name may be empty if only one is running.
func Shake(ctx context.Context, cluster *loop.Loop, name string, seed uint64) (Verdict, error) {
	b, err := newBench(cluster, name)
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{operator: b.operator, record: b.version}
	calm, err := b.run(ctx, nil, nil)
	// A script that does not clean up yet is still worth shaking, up to the deletion.
	if b.createOnly = calm.problem != ""; err != nil || b.createOnly && calm.deletedAt < 0 {
		verdict.Report = b.report(calm, 1)
		return verdict, err
	}
	plans := plansFor(calm.chances, seed)
	for i, plan := range plans {
		shaken, err := b.run(ctx, plan, &calm)
		if err == nil && shaken.problem != "" {
			shaken, err = b.shorten(ctx, shaken, &calm)
		}
		if err != nil || shaken.problem != "" {
			verdict.Report = b.report(shaken, i+2)
			return verdict, err
		}
	}
	if verdict.record += " survives"; b.createOnly {
		verdict.Report = fmt.Sprintf("No mishap changed what %s makes, in %d runs. But deleting goes wrong even with none.\n%s", b.operator, len(plans), b.report(calm, 1))
		return verdict, nil
	}
	verdict.Passed, verdict.record = true, verdict.record+" cleans"
	verdict.Report = fmt.Sprintf("%s passed %d runs. With crashes, stale reads, conflicts and duplicate events, each ended as the calm one did.\n", b.operator, len(plans)+1)
	return verdict, nil
}

func plansFor(chances map[observe.Fault]int, seed uint64) (plans [][]loop.Strike) {
	for _, mishap := range observe.Faults {
		for n := range min(chances[mishap], maxChance) {
			plans = append(plans, []loop.Strike{{Mishap: mishap, Chance: n + 1}})
		}
	}
	source := chance.New(seed)
	for range mixes {
		var plan []loop.Strike
		for range 2 + source.IntN(maxMix-1) {
			mishap := observe.Faults[source.IntN(len(observe.Faults))]
			// One mishap gives the others more chances than a calm run has.
			if strike := (loop.Strike{Mishap: mishap, Chance: 1 + source.IntN(min(chances[mishap]+2, maxChance))}); !slices.Contains(plan, strike) {
				plan = append(plan, strike)
			}
		}
		plans = append(plans, plan)
	}
	return plans
}

// shorten leaves out each mishap that the failure does not need.
func (b bench) shorten(ctx context.Context, failed outcome, calm *outcome) (outcome, error) {
	for i := len(failed.plan) - 1; i >= 0 && len(failed.plan) > 1; i-- {
		shorter, err := b.run(ctx, slices.Delete(slices.Clone(failed.plan), i, i+1), calm)
		if err != nil {
			return failed, err
		}
		if shorter.problem != "" {
			failed = shorter
		}
	}
	return failed, nil
}

// maxReported is how many of a run's passes are printed.
const maxReported = 6

func (b bench) report(failed outcome, number int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s failed run %d: %s.\n\n", b.operator, number, failed.problem)
	for i, p := range failed.passes[:min(len(failed.passes), maxReported)] {
		if i == failed.deletedAt {
			fmt.Fprintf(&text, "%s is deleted\n", b.subject.Name)
		}
		fmt.Fprintf(&text, "Pass %d\n", i+1)
		for _, call := range p.Calls {
			if call.Fault != "" {
				fmt.Fprintf(&text, "  >> %s\n", call.Text)
			} else {
				fmt.Fprintf(&text, "  line %-3d %s\n", call.Line, call.Text)
			}
		}
		if p.Failure != "" && p.Failure != errCrashed.Error() {
			fmt.Fprintf(&text, "  error: %s\n", p.Failure)
		}
	}
	if more := len(failed.passes) - maxReported; more > 0 {
		fmt.Fprintf(&text, "… and %d more\n", more)
	}
	fmt.Fprintf(&text, "\nTo watch it on your own cluster: shake %s --replay %s\n", b.operator, encodePlan(failed.plan))
	return text.String()
}

// calmPlan is how a run with no mishap is written.
const calmPlan = "calm"

func encodePlan(plan []loop.Strike) string {
	if len(plan) == 0 {
		return calmPlan
	}
	var parts []string
	for _, strike := range plan {
		parts = append(parts, fmt.Sprintf("%s:%d", strike.Mishap, strike.Chance))
	}
	return strings.Join(parts, ",")
}

func decodePlan(text string) (plan []loop.Strike, err error) {
	parts := strings.Fields(strings.ReplaceAll(strings.TrimPrefix(text, calmPlan), ",", " "))
	if len(parts) > maxStruck {
		return nil, fmt.Errorf("a run may have %d mishaps", maxStruck)
	}
	for _, part := range parts {
		name, number, _ := strings.Cut(part, ":")
		n, err := strconv.Atoi(number)
		if !slices.Contains(observe.Faults, observe.Fault(name)) || err != nil || n < 1 {
			return nil, fmt.Errorf("%q is not a mishap: write crash, stale, conflict or duplicate, and which of its chances it takes, as in crash:2", words.Cut(part, maxWords))
		}
		plan = append(plan, loop.Strike{Mishap: observe.Fault(name), Chance: n})
	}
	return plan, nil
}

// Replay sets one run's mishaps for a new object, and returns that object's manifest.
func Replay(cluster *loop.Loop, name, mishaps string) ([]byte, error) {
	plan, err := decodePlan(mishaps)
	if err != nil {
		return nil, err
	}
	b, err := newBench(cluster, name)
	if err != nil {
		return nil, err
	}
	cluster.SetTrial(b.operator, loop.Trial{Strikes: plan, Subject: b.key()})
	return b.sample.MarshalJSON()
}
