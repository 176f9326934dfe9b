package faults

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/chance"
)

const (
	// maxOpportunity is the last opportunity of a fault that [Plans] uses.
	maxOpportunity = 6
	// randomPlans is how many plans [Plans] draws at random, and maxRandomFaults is the most faults in each of them.
	randomPlans     = 24
	maxRandomFaults = 4
	// maxParsedFaults is the most faults that [ParsePlan] accepts.
	maxParsedFaults = 64
	// maxQuoted is how many characters of a learner's text an error repeats.
	maxQuoted = 40
)

// emptyPlan is the text form of a plan with no faults.
const emptyPlan = "calm"

// Plan lists the faults to inject in one run.
type Plan []Planned

// Planned is a fault, and the opportunity at which to inject it. The first opportunity is number 1.
type Planned struct {
	Fault       observe.Fault `json:"Mishap"`
	Opportunity int           `json:"Chance"`
}

// String returns the form that `shake --replay` takes, such as "crash:2,stale:1".
func (p Plan) String() string {
	if len(p) == 0 {
		return emptyPlan
	}
	var parts []string
	for _, planned := range p {
		parts = append(parts, fmt.Sprintf("%s:%d", planned.Fault, planned.Opportunity))
	}
	return strings.Join(parts, ",")
}

// ParsePlan reads what [Plan.String] writes. Its errors are meant for a learner.
func ParsePlan(text string) (Plan, error) {
	text = strings.TrimPrefix(text, emptyPlan)
	parts := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(parts) > maxParsedFaults {
		return nil, fmt.Errorf("a run may have %d mishaps", maxParsedFaults)
	}
	var plan Plan
	for _, part := range parts {
		name, number, _ := strings.Cut(part, ":")
		fault := observe.Fault(name)
		opportunity, err := strconv.Atoi(number)
		if !slices.Contains(observe.Faults, fault) || err != nil || opportunity < 1 {
			return nil, fmt.Errorf("%q is not a mishap: write crash, stale, conflict or duplicate, "+
				"and which of its chances it takes, as in crash:2", words.Cut(part, maxQuoted))
		}
		plan = append(plan, Planned{Fault: fault, Opportunity: opportunity})
	}
	return plan, nil
}

// Plans returns the plans to test a controller with, given the opportunities that each fault had in a run without
// faults. The first plans inject each fault alone, at each of its opportunities. The others combine faults at random.
func Plans(opportunities map[observe.Fault]int, seed uint64) []Plan {
	var plans []Plan
	for _, fault := range observe.Faults {
		for i := range min(opportunities[fault], maxOpportunity) {
			plans = append(plans, Plan{{Fault: fault, Opportunity: i + 1}})
		}
	}
	random := chance.New(seed)
	for range randomPlans {
		plans = append(plans, randomPlan(&random, opportunities))
	}
	return plans
}

func randomPlan(random *chance.Source, opportunities map[observe.Fault]int) Plan {
	var plan Plan
	for range 2 + random.IntN(maxRandomFaults-1) {
		fault := observe.Faults[random.IntN(len(observe.Faults))]
		// A fault causes more reconciles, so the other faults get more opportunities than in a run without faults.
		last := min(opportunities[fault]+2, maxOpportunity)
		planned := Planned{Fault: fault, Opportunity: 1 + random.IntN(last)}
		if !slices.Contains(plan, planned) {
			plan = append(plan, planned)
		}
	}
	return plan
}
