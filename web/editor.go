package web

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/web/internal/dryrun"
)

// The editor's help comes from the learner's own cluster: its kinds, their schemas, and dry runs.

func ifHelping(handle func(deskRequest)) func(deskRequest) {
	return func(d deskRequest) {
		if d.Desk().Helps() {
			handle(d)
		} else {
			http.Error(d.w, "The editor gives no help in this step.", http.StatusForbidden)
		}
	}
}

func check(d deskRequest) {
	// This is enough to be past the limit, with a byte order mark.
	text, release, err := d.session.Read(io.LimitReader(d.r.Body, dryrun.MaxBytes+4))
	defer release()
	var report dryrun.Report
	if err == nil {
		report, err = dryrun.Check(d.r.Context(), d.r.URL.Query().Get("path"), string(text), d.Desk().DryRun)
	}
	if err != nil {
		http.Error(d.w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	sendJSON(d.w, report)
}

func listKinds(d deskRequest) {
	type kind struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Learned    bool   `json:"learned"`
	}
	var kinds []kind
	d.Cluster().Inspect(func(c observe.Cluster) {
		for _, k := range c.View().Kinds {
			kinds = append(kinds, kind{k.GroupVersion().String(), k.Kind, k.Custom})
		}
	})
	sendJSON(d.w, kinds)
}

var apiVersionPattern = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/)?[a-z0-9-]+$`)

// readSchemas sends the schemas of one group and version, by name, from the cluster's OpenAPI document.
func readSchemas(d deskRequest) {
	w, r := d.w, d.r
	apiVersion, root := r.URL.Query().Get("apiVersion"), "/api/"
	if !apiVersionPattern.MatchString(apiVersion) {
		http.Error(w, "That is not an apiVersion.", http.StatusBadRequest)
		return
	}
	if strings.Contains(apiVersion, "/") {
		root = "/apis/"
	}
	config := d.Cluster().Config()
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, config.Host+"/openapi/v3"+root+apiVersion, nil)
	var response *http.Response
	if err == nil {
		response, err = config.Transport.RoundTrip(request)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = response.Body.Close() }()
	var document struct {
		Components struct{ Schemas json.RawMessage }
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&document) != nil {
		http.Error(w, "The cluster has no schemas for that apiVersion.", http.StatusNotFound)
		return
	}
	sendJSON(w, document.Components.Schemas)
}
