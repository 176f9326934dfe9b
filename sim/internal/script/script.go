// Package script is the contract between a cluster and the code that runs a learner's Starlark script.
// A script is untrusted code, so a cluster never runs it in its own process.
package script

import (
	"encoding/json"
	"errors"
)

// File is the key of a script in its ConfigMap, and its name in errors.
const File = "operator.star"

// Job is one call of a script's reconcile function. If Name is empty, the script is only loaded.
type Job struct{ Source, Namespace, Name string }

// Call is a script's call of a function that the cluster implements. The fields after Line are the arguments, by name.
type Call struct {
	Function string `json:"function"`
	Line     int    `json:"line"`

	Kind      string            `json:"kind"`
	Name      string            `json:"name"`
	Namespace *string           `json:"namespace"`
	Labels    map[string]string `json:"labels"`
	Object    json.RawMessage   `json:"object"`
	Status    json.RawMessage   `json:"status"`
	Present   *bool             `json:"present"`
	Seconds   float64           `json:"seconds"`
	Text      string            `json:"text"`
	Key       string            `json:"key"`
}

// Host answers a call with a value that can be encoded as JSON. An error ends the script.
type Host func(Call) (any, error)

// ErrLimit is wrapped by the error of a script that was stopped because it took too many steps, or too much time or
// memory.
var ErrLimit = errors.New("the script was stopped")

// Runner runs scripts. It is safe for concurrent use, and never calls a host after Run has returned.
type Runner interface {
	Run(Job, Host) error
}
