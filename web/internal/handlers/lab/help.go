package lab

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/web/internal/dryrun"
	"oplab/web/internal/request"
)

// The editor's help comes from the learner's own cluster: its kinds, their schemas, and dry runs.

// findLabWithHelp is findLab for a request that a step can turn off.
func findLabWithHelp(r *request.Request) (labRequest, error) {
	l, err := findLab(r)
	if err == nil && !l.lab.Terminals().Helps() {
		err = l.fail(http.StatusForbidden, "The editor gives no help in this step.")
	}
	return l, err
}

// Check sends what the API server would say of the manifest in the editor.
func Check(r *request.Request) error {
	l, err := findLabWithHelp(r)
	if err != nil {
		return err
	}
	// Four more bytes are enough to pass the limit, even after a byte order mark.
	text, release, err := l.quota.Read(io.LimitReader(r.R.Body, dryrun.MaxBytes+4))
	defer release()
	var report dryrun.Report
	if err == nil {
		report, err = dryrun.Check(r.R.Context(), l.query("path"), string(text), l.lab.Terminals().DryRun)
	}
	if err != nil {
		return l.fail(http.StatusServiceUnavailable, err.Error())
	}
	return l.sendJSON(report)
}

// Kinds sends the kinds that the cluster serves.
func Kinds(r *request.Request) error {
	l, err := findLabWithHelp(r)
	if err != nil {
		return err
	}
	type kind struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Custom     bool   `json:"learned"`
	}
	var kinds []kind
	l.lab.Cluster().Inspect(func(c observe.Cluster) {
		for _, k := range c.View().Kinds {
			kinds = append(kinds, kind{k.GroupVersion().String(), k.Kind, k.Custom})
		}
	})
	return l.sendJSON(kinds)
}

var apiVersionPattern = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/)?[a-z0-9-]+$`)

// Schemas sends the schemas of one group and version, by name, from the cluster's OpenAPI document.
func Schemas(r *request.Request) error {
	l, err := findLabWithHelp(r)
	if err != nil {
		return err
	}
	apiVersion := l.query("apiVersion")
	if !apiVersionPattern.MatchString(apiVersion) {
		return l.fail(http.StatusBadRequest, "That is not an apiVersion.")
	}
	path := "/openapi/v3/api/" + apiVersion
	if strings.Contains(apiVersion, "/") {
		path = "/openapi/v3/apis/" + apiVersion
	}
	config := l.lab.Cluster().Config()
	get, err := http.NewRequestWithContext(r.R.Context(), http.MethodGet, config.Host+path, nil)
	var response *http.Response
	if err == nil {
		response, err = config.Transport.RoundTrip(get)
	}
	if err != nil {
		return l.fail(http.StatusInternalServerError, err.Error())
	}
	defer func() { _ = response.Body.Close() }()
	var document struct {
		Components struct{ Schemas json.RawMessage }
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&document) != nil {
		return l.fail(http.StatusNotFound, "The cluster has no schemas for that apiVersion.")
	}
	return l.sendJSON(document.Components.Schemas)
}
