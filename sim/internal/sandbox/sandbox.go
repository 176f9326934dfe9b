package sandbox

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/images"
	"oplab/sim/internal/sandbox/sh"
)

const (
	// maxCatchUp limits the steps that [Resume] takes, which is some hours of a loop that prints once in a second.
	// After that it skips to the last recentTime, and says so in the log.
	maxCatchUp = 100_000
	recentTime = 5 * time.Minute
	// maxEvents limits the Events that wait for the kubelet.
	maxEvents = 32
	// maxLines limits the new lines of a container that are kept, and maxLineBytes limits each line.
	maxLines     = 400
	maxLineBytes = 2 << 10
)

// Sandbox is a pod that is being worked on. It does not outlast one pass of the kubelet, or one request.
type Sandbox struct {
	state State
	pod   *corev1.Pod
	specs []corev1.Container
	world World
	// output holds what each container has printed since [Resume].
	output []Output
	steps  int

	// These save working out an answer twice. The key of environs is a container's index.
	environs map[int][]string
	volumes  map[string]map[string]sh.File
	images   map[string]images.Contents
}

// Output holds new lines of a container's log. Dropped counts the lines before them that were not kept.
type Output struct {
	Lines   []Line
	Dropped int
}

// Line is one line of a log.
type Line struct {
	At   time.Time
	Text string
}

// Open returns a pod's sandbox as it was at a checkpoint, which it does not change. A nil state is a new pod.
func Open(state *State, pod *corev1.Pod, world World) *Sandbox {
	s := &Sandbox{pod: pod, specs: slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), world: world}
	s.output = make([]Output, len(s.specs))
	if state != nil && len(state.Containers) == len(s.specs) {
		s.state = state.clone()
	} else {
		s.state.Containers = make([]Container, len(s.specs))
	}
	return s
}

// Resume is like [Open], and then runs everything that was due between the checkpoint and now.
func Resume(state *State, pod *corev1.Pod, world World, now time.Time) *Sandbox {
	s := Open(state, pod, world)
	for _, skipTo := range []time.Time{now.Add(-recentTime), now} {
		if !s.runUntil(now) {
			s.skip(skipTo)
		}
	}
	s.state.Now = now
	return s
}

// runUntil reports false if it stopped early because of [maxCatchUp].
func (s *Sandbox) runUntil(end time.Time) bool {
	for s.steps = 0; s.steps < maxCatchUp; s.step() {
		if due := s.state.Due(); due.IsZero() || due.After(end) {
			return true
		}
	}
	return false
}

// skip postpones the commands and the probes that are due before a time.
func (s *Sandbox) skip(to time.Time) {
	for i := range s.state.Containers {
		c := &s.state.Containers[i]
		if wake := wakeOf(&c.Main); c.Alive() && !wake.IsZero() && wake.Before(to) {
			s.note(i, "the lab skipped %s of this loop, so its counters are behind.", to.Sub(wake).Round(time.Second))
			c.Main.Wake = to
		}
		for j := range c.Probes {
			if p := &c.Probes[j]; !p.due().IsZero() && p.Next.Before(to) {
				p.Next = to
			}
		}
	}
}

// step moves to the next time at which something is due, and does all that is due then.
func (s *Sandbox) step() {
	if due := s.state.Due(); due.After(s.state.Now) {
		s.state.Now = due
	}
	isDue := func(at time.Time) bool { return !at.IsZero() && !at.After(s.state.Now) }
	writes := s.state.Writes
	s.steps++
	for i := range s.state.Containers {
		c := &s.state.Containers[i]
		for j := 0; c.Alive() && j < len(c.Probes); j++ {
			if isDue(c.Probes[j].due()) {
				s.probe(i, &c.Probes[j])
			}
		}
		if c.Alive() && isDue(wakeOf(&c.Main)) {
			s.runMain(i)
		}
		if c.Alive() && isDue(wakeOf(&c.Hook)) {
			s.runHook(i)
		}
		if c.Alive() && isDue(c.Ends) {
			s.Exit(i, c.ExitCode)
		}
	}
	if s.state.Writes != writes {
		s.filesChanged()
	}
}

// filesChanged runs each tail -f, and has the probes look again.
func (s *Sandbox) filesChanged() {
	for i := range s.state.Containers {
		if c := &s.state.Containers[i]; c.Alive() && c.Main.State == sh.Blocked && c.Main.Follows != "" {
			s.runMain(i)
		}
	}
	s.wakeProbes()
}

// Refresh forgets the world's earlier answers. Call it when the cluster may have changed.
func (s *Sandbox) Refresh() {
	s.state.Volumes = nil
	s.state.Calls = nil
	s.filesChanged()
}

// State returns a checkpoint. Do not use the sandbox after that.
func (s *Sandbox) State() *State { return new(s.state) }

// Container returns the latest run of a container. Do not change it.
func (s *Sandbox) Container(i int) *Container { return &s.state.Containers[i] }

// TakeEvents returns the Events that the kubelet has not recorded yet. The kubelet must also report the status.
func (s *Sandbox) TakeEvents() []Event {
	events := s.state.Events
	s.state.Events = nil
	s.state.Changed = false
	return events
}

// TakeOutput returns what a container has printed since the last call.
func (s *Sandbox) TakeOutput(i int) Output {
	output := s.output[i]
	s.output[i] = Output{}
	return output
}

func (s *Sandbox) event(warning bool, reason, format string, args ...any) {
	s.state.Changed = true
	if len(s.state.Events) < maxEvents {
		s.state.Events = append(s.state.Events, Event{warning, reason, fmt.Sprintf(format, args...)})
	}
}

// print adds text to a container's log. As in a container runtime, a line appears only when it has ended.
func (s *Sandbox) print(i int, text string) {
	c, output := &s.state.Containers[i], &s.output[i]
	for part := range strings.Lines(text) {
		part, ended := strings.CutSuffix(part, "\n")
		c.Line = strings.ToValidUTF8(c.Line+part[:min(len(part), maxLineBytes-len(c.Line))], "")
		if !ended {
			return
		}
		output.Lines = append(output.Lines, Line{At: s.state.Now, Text: c.Line})
		c.Line = ""
		if len(output.Lines) == maxLines {
			output.Lines = slices.Delete(output.Lines, 0, maxLines/2)
			output.Dropped += maxLines / 2
		}
	}
}

// NotePrefix starts each line that the lab itself adds to a log.
const NotePrefix = "oplab: "

func (s *Sandbox) note(i int, format string, args ...any) {
	s.endLine(i)
	s.print(i, NotePrefix+strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")+"\n")
}

func (s *Sandbox) endLine(i int) {
	if s.state.Containers[i].Line != "" {
		s.print(i, "\n")
	}
}
