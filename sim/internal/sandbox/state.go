// Package sandbox simulates what happens inside one pod: its containers' commands, their files, their probes and
// their hooks. Package sh runs the commands. The kubelet decides when containers start, and reports their status.
//
// A pod costs nothing while nobody looks at it. Its [State] is a checkpoint. [Resume] works out what has happened
// since that checkpoint, and [Sandbox.NextChange] runs a copy ahead to find when the kubelet must look again.
// An endless loop that only prints, or a probe that always passes, needs no timer at all.
package sandbox

import (
	"maps"
	"slices"
	"time"

	"oplab/sim/internal/sandbox/sh"
)

// World is the cluster around a pod.
type World interface {
	// Volume returns the files of a ConfigMap, Secret, downward API or projected volume, by their paths in it.
	Volume(name string) map[string]sh.File
	// ServiceVariables returns the variables that describe the Services which existed at a time, as NAME=VALUE.
	ServiceVariables(at time.Time) []string
	// Call is [sh.System.Call] for any host but the pod itself.
	Call(host string, port int, path string) sh.Response
}

// State is a pod's checkpoint. It is never changed after [Sandbox.State] has returned it, so forks share it.
type State struct {
	Now time.Time `json:"Now"`
	// Containers has the order of the pod's spec, with the init containers first.
	Containers []Container `json:"Containers"`
	// Files holds what the commands have written, by the volume or the container that it is in, and its path there.
	Files map[string]storedFile `json:"Files,omitzero"`
	// Writes counts the changes to Files.
	Writes int `json:"Writes,omitzero"`

	// Volumes and Calls hold the world's answers as they were at the checkpoint. A change in the cluster must not
	// affect the commands that ran before it, even though they are worked out after it.
	Volumes map[string]map[string]sh.File `json:"Volumes,omitzero"`
	Calls   map[string]sh.Response        `json:"Calls,omitzero"`

	// Changed means that there is something for the kubelet to report, such as Events.
	Changed bool    `json:"Changed,omitzero"`
	Events  []Event `json:"Events,omitzero"`
}

// Stage is a part of a container's run.
type Stage string

// These are the stages of a run, in order. The zero value means that the container has never run.
const (
	PostStart   Stage = "post-start"
	Running     Stage = "running"
	PreStop     Stage = "pre-stop"
	Terminating Stage = "terminating"
	Exited      Stage = "exited"
)

// Container is the latest run of a container.
type Container struct {
	Stage   Stage     `json:"Stage,omitzero"`
	Image   string    `json:"Image,omitzero"`
	Created time.Time `json:"Created,omitzero"`
	// Env holds the variables of the container's spec as NAME=VALUE, with the values that they had at its start.
	Env []string `json:"Env,omitzero"`

	// Main is empty if the lab does not run the container's program.
	Main sh.Process `json:"Main,omitzero"`
	Hook sh.Process `json:"Hook,omitzero"`
	// Serves means that the container is a well-known server in its default configuration.
	Serves bool `json:"Serves,omitzero"`
	// WorkTime is how long a program that the lab does not run is assumed to work. Zero means until it is stopped.
	WorkTime time.Duration `json:"WorkTime,omitzero"`
	// Line is the output since the last line break.
	Line string `json:"Line,omitzero"`

	Probes  []probe `json:"Probes,omitzero"`
	Started bool    `json:"Started,omitzero"`
	Ready   bool    `json:"Ready,omitzero"`
	// Unhealthy means that the container was stopped because a probe or a hook failed.
	Unhealthy bool `json:"Unhealthy,omitzero"`

	// Ends is when the container exited, or will exit if nothing else happens first. ExitCode is its status then.
	Ends     time.Time `json:"Ends,omitzero"`
	ExitCode int32     `json:"ExitCode,omitzero"`
	// StartError is set if the container's command does not exist.
	StartError string `json:"StartError,omitzero"`
}

// Alive reports whether the container has a process.
func (c *Container) Alive() bool { return c.Stage != "" && c.Stage != Exited }

// Stopping reports whether the container has been asked to exit, and has not exited yet.
func (c *Container) Stopping() bool { return c.Stage == PreStop || c.Stage == Terminating }

// opaque reports whether the lab cannot tell what the container's program does.
func (c *Container) opaque() bool { return c.Main.State == "" || c.Main.State == sh.Abandoned }

// mayWriteAnything reports whether the container has run a program whose files the lab does not know.
func (c *Container) mayWriteAnything() bool { return c.Stage != "" && c.opaque() && !c.Serves }

// Event is an Event for the kubelet to record about the pod.
type Event struct {
	Warning bool   `json:"Warning,omitzero"`
	Reason  string `json:"Reason"`
	Message string `json:"Message"`
}

func (s *State) clone() State {
	clone := *s
	clone.Containers = slices.Clone(s.Containers)
	for i := range clone.Containers {
		c := &clone.Containers[i]
		c.Main = c.Main.Clone()
		c.Hook = c.Hook.Clone()
		c.Probes = slices.Clone(c.Probes)
	}
	clone.Files = maps.Clone(s.Files)
	clone.Volumes = maps.Clone(s.Volumes)
	clone.Calls = maps.Clone(s.Calls)
	clone.Events = slices.Clip(s.Events)
	return clone
}

// Size estimates the bytes that a state holds. The state may be nil.
func (s *State) Size() (bytes int) {
	if s == nil {
		return 0
	}
	const containerCost = 700
	for _, c := range s.Containers {
		bytes += containerCost
		for _, text := range slices.Concat(c.Env, c.Main.Args, slices.Collect(maps.Values(c.Main.Variables))) {
			bytes += len(text)
		}
	}
	return bytes + s.fileBytes() + len(s.Volumes)*maxRememberedBytes
}

func (s *State) fileBytes() (bytes int) {
	const fileCost = 256
	for key, file := range s.Files {
		bytes += fileCost + len(key) + len(file.Data)
	}
	return bytes
}

// Due returns when a command or a probe next runs, or a container exits. It returns zero if nothing will happen.
func (s *State) Due() (soonest time.Time) {
	consider := func(at time.Time) {
		if !at.IsZero() && (soonest.IsZero() || at.Before(soonest)) {
			soonest = at
		}
	}
	for i := range s.Containers {
		c := &s.Containers[i]
		if !c.Alive() {
			continue
		}
		consider(c.Ends)
		consider(wakeOf(&c.Main))
		consider(wakeOf(&c.Hook))
		for _, p := range c.Probes {
			consider(p.due())
		}
	}
	return soonest
}

func wakeOf(p *sh.Process) time.Time {
	if p.State == sh.Sleeping {
		return p.Wake
	}
	return time.Time{}
}
