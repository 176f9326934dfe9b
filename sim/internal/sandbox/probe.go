package sandbox

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/sandbox/sh"
)

const (
	// firstProbeTime is the least time between a container's start and its first probe.
	firstProbeTime = time.Second
	// As in client-go's spam filter, eventBurst failures are recorded, and after that one in each eventInterval.
	eventBurst    = 25
	eventInterval = 5 * time.Minute
)

type probeKind string

const (
	startup   probeKind = "Startup"
	readiness probeKind = "Readiness"
	liveness  probeKind = "Liveness"
)

// probe is the state of one probe of a running container.
type probe struct {
	Kind probeKind `json:"Kind"`
	// Next is zero while the probe waits for the startup probe.
	Next time.Time `json:"Next,omitzero"`
	// Resting means that the probe has passed, and would pass again until something in the pod changes.
	Resting bool `json:"Resting,omitzero"`
	// TimesItself means that the probe's result may depend on the time.
	TimesItself bool `json:"TimesItself,omitzero"`
	// Streak counts the latest results that were the same. It is negative for failures.
	Streak int32 `json:"Streak,omitzero"`
	// Failures counts all failures, and Recorded is when the last Event was.
	Failures int       `json:"Failures,omitzero"`
	Recorded time.Time `json:"Recorded,omitzero"`
}

func (p *probe) due() time.Time {
	if p.Resting {
		return time.Time{}
	}
	return p.Next
}

func (k probeKind) of(c *corev1.Container) *corev1.Probe {
	switch k {
	case startup:
		return c.StartupProbe
	case readiness:
		return c.ReadinessProbe
	}
	return c.LivenessProbe
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

func periodOf(spec *corev1.Probe) time.Duration { return seconds(max(1, spec.PeriodSeconds)) }

// startProbes schedules a container's startup probe. If it has none, the container counts as started.
func (s *Sandbox) startProbes(i int) {
	c := &s.state.Containers[i]
	for _, kind := range []probeKind{startup, readiness, liveness} {
		if kind.of(&s.specs[i]) != nil {
			c.Probes = append(c.Probes, probe{Kind: kind})
		}
	}
	if s.specs[i].StartupProbe == nil {
		s.setStarted(i)
	} else {
		s.schedule(i, &c.Probes[0])
	}
}

func (s *Sandbox) setStarted(i int) {
	c := &s.state.Containers[i]
	c.Started = true
	c.Ready = s.specs[i].ReadinessProbe == nil
	s.state.Changed = true
	for j := range c.Probes {
		if p := &c.Probes[j]; p.Kind == startup {
			p.Next = time.Time{}
		} else {
			s.schedule(i, p)
		}
	}
}

func (s *Sandbox) schedule(i int, p *probe) {
	delay := max(firstProbeTime, seconds(p.Kind.of(&s.specs[i]).InitialDelaySeconds))
	if p.Next = s.state.Containers[i].Created.Add(delay); p.Next.Before(s.state.Now) {
		p.Next = s.state.Now
	}
}

// stopProbes leaves only the readiness probe, which goes on while a container stops.
func (s *Sandbox) stopProbes(i int) {
	for j, p := range s.state.Containers[i].Probes {
		if p.Kind != readiness {
			s.state.Containers[i].Probes[j].Next = time.Time{}
		}
	}
}

// wakeProbes makes each resting probe run again at its next regular time.
func (s *Sandbox) wakeProbes() {
	for i, c := range s.state.Containers {
		for j := range c.Probes {
			p := &c.Probes[j]
			if !p.Resting || p.Next.IsZero() {
				continue
			}
			p.Resting = false
			if late := s.state.Now.Sub(p.Next); late >= 0 {
				period := periodOf(p.Kind.of(&s.specs[i]))
				p.Next = p.Next.Add(late.Truncate(period) + period)
			}
		}
	}
}

// probe runs a probe once, and acts on a result that has reached its threshold. It follows the kubelet's doProbe.
func (s *Sandbox) probe(i int, p *probe) {
	c, spec, now := &s.state.Containers[i], p.Kind.of(&s.specs[i]), s.state.Now
	writes, steps := s.state.Writes, s.steps
	p.TimesItself = spec.Exec != nil && new(sh.Start(spec.Exec.Command, "", now)).TimesItself()
	s.steps++
	v := newView(s, i)
	if p.Streak <= 0 { // A probe that goes on passing says nothing more.
		v.note = func(text string) { s.note(i, "%s", text) }
	}
	passed, output, err := v.check(spec)
	// A costly probe runs less often, as a costly loop does.
	p.Next = now.Add(max(periodOf(spec), time.Duration(s.steps-steps)*sh.StepTime))
	if passed {
		p.Streak = min(max(p.Streak, 0)+1, max(1, spec.SuccessThreshold))
		if p.Streak < spec.SuccessThreshold {
			return
		}
		p.Resting = s.state.Writes == writes && !p.TimesItself
		if p.Kind == startup {
			s.setStarted(i)
		} else if p.Kind == readiness && !c.Ready {
			c.Ready, s.state.Changed = true, true
		}
		return
	}

	if p.Failures++; p.Failures <= eventBurst || now.Sub(p.Recorded) >= eventInterval {
		p.Recorded = now
		if err != nil {
			s.event(true, "Unhealthy", "%s probe errored and resulted in unknown state: %v", p.Kind, err)
		} else {
			s.event(true, "Unhealthy", "%s probe failed: %s", p.Kind, output)
		}
	}
	if err != nil { // The kubelet throws such a result away.
		return
	}
	p.Streak = max(min(p.Streak, 0)-1, -spec.FailureThreshold)
	switch {
	case -p.Streak < spec.FailureThreshold:
	case p.Kind != readiness:
		message := fmt.Sprintf("Container %s failed %s probe", s.specs[i].Name, strings.ToLower(string(p.Kind)))
		if s.pod.Spec.RestartPolicy != corev1.RestartPolicyNever {
			message += ", will be restarted"
		}
		s.stopUnhealthy(i, spec.TerminationGracePeriodSeconds, message)
	case c.Ready:
		c.Ready, s.state.Changed = false, true
	}
}
