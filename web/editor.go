package web

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"oplab/internal/observe"
	"oplab/web/internal/dryrun"
	"oplab/web/internal/live"
)

// The editor's help comes from the learner's own cluster: its kinds, their schemas, and dry runs.

func ifHelping(handle deskHandler) deskHandler {
	return func(w http.ResponseWriter, r *http.Request, session *live.Session) {
		if session.Desk().Helps() {
			handle(w, r, session)
		} else {
			http.Error(w, "The editor gives no help in this step.", http.StatusForbidden)
		}
	}
}

func check(w http.ResponseWriter, r *http.Request, session *live.Session) {
	text, err := io.ReadAll(io.LimitReader(r.Body, dryrun.MaxBytes+4)) // Enough to be past the limit, with a byte order mark.
	var report dryrun.Report
	if err == nil {
		report, err = dryrun.Check(r.Context(), r.URL.Query().Get("path"), string(text), session.Desk().DryRun)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	sendJSON(w, report)
}

func listKinds(w http.ResponseWriter, _ *http.Request, session *live.Session) {
	type kind struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Learned    bool   `json:"learned"`
	}
	var kinds []kind
	session.Cluster().Inspect(func(c observe.Cluster) {
		for _, k := range c.View().Kinds {
			kinds = append(kinds, kind{k.GroupVersion().String(), k.Kind, k.Learned})
		}
	})
	sendJSON(w, kinds)
}

var apiVersionPattern = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*/)?[a-z0-9-]+$`)

// readSchemas sends the schemas of one group and version, by name, from the cluster's OpenAPI document.
func readSchemas(w http.ResponseWriter, r *http.Request, session *live.Session) {
	apiVersion, root := r.URL.Query().Get("apiVersion"), "/api/"
	if !apiVersionPattern.MatchString(apiVersion) {
		http.Error(w, "That is not an apiVersion.", http.StatusBadRequest)
		return
	}
	if strings.Contains(apiVersion, "/") {
		root = "/apis/"
	}
	config := session.Cluster().Config()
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
