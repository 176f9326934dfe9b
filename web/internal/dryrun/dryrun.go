// Package dryrun checks a file in the editor with a server-side dry run, and maps each error from the API server to the
// line that caused it.
package dryrun

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// These limits apply because a file is checked while the learner types.
const (
	MaxBytes     = 512 << 10
	maxDocuments = 25
	maxProblems  = 50
)

// Apply does a dry run of one document on the cluster, and returns what kubectl printed on its standard error.
type Apply func(ctx context.Context, manifest string) (stderr string, accepted bool, err error)

// Report is the result of checking a file.
type Report struct {
	// Skipped says why the file was not checked, or is empty.
	Skipped  string    `json:"skipped,omitempty"`
	Problems []Problem `json:"problems"`
}

// Problem is an error message from the API server, with its line. The first line is 1.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

var (
	separator = regexp.MustCompile(`^---\s*(#.*)?\s*$`)
	content   = regexp.MustCompile(`(?m)^\s*[^#\s]`)
	typeKey   = regexp.MustCompile(`(?m)(^\s*|")(apiVersion|kind)"?\s*:`)
	// resourceVersion matches the line with metadata.resourceVersion, as kubectl prints it.
	resourceVersion = regexp.MustCompile(`(?m)^ +"?resourceVersion"?: "\d+",?$`)
	// notManifests names the files that have an apiVersion, but are not for the API server.
	notManifests = []string{"Chart.yaml", "kustomization.yaml", "kustomization.yml"}
)

// Check does a separate dry run for each document of a file, because kubectl's errors do not name the document.
func Check(ctx context.Context, name, text string, apply Apply) (Report, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	report := Report{Problems: []Problem{}}
	if len(text) > MaxBytes {
		report.Skipped = fmt.Sprintf("Not checked: over %d KiB", MaxBytes>>10)
		return report, nil
	}
	// kubectl edit sends only the changes, so an old resourceVersion does not cause a conflict.
	if strings.HasPrefix(path.Base(name), "kubectl-edit-") {
		text = resourceVersion.ReplaceAllString(text, "")
	}
	documents := split(text)
	switch {
	case !isManifest(name, text):
		report.Skipped = "Not a manifest"
	case len(documents) > maxDocuments:
		report.Skipped = fmt.Sprintf("Not checked: over %d documents", maxDocuments)
	}
	if report.Skipped != "" {
		return report, nil
	}

	// A dry run stores nothing, so it does not find a namespace that the file itself would have created.
	var ignoredErrors []string
	for _, d := range documents {
		stderr, accepted, err := apply(ctx, d.text)
		if err != nil {
			return Report{}, err
		}
		if namespace := d.namespaceName(); namespace != "" {
			ignoredErrors = append(ignoredErrors, fmt.Sprintf("namespaces %q not found", namespace))
		}
		wasPrinted := func(message string) bool { return strings.Contains(stderr, message) }
		if !accepted && !slices.ContainsFunc(ignoredErrors, wasPrinted) {
			report.Problems = append(report.Problems, d.problems(stderr)...)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return a.Line - b.Line })
	report.Problems = report.Problems[:min(len(report.Problems), maxProblems)]
	return report, nil
}

// isManifest reports whether a file is meant for the API server as it is. A Helm template is not.
func isManifest(name, text string) bool {
	if slices.Contains(notManifests, path.Base(name)) || strings.Contains(name, "/templates/") {
		return false
	}
	return typeKey.MatchString(text)
}

// split returns the documents of a file, except for documents that hold only comments.
func split(text string) (documents []*document) {
	var current strings.Builder
	before := 0
	read := 0
	end := func() {
		if content.MatchString(current.String()) {
			documents = append(documents, &document{text: current.String(), before: before})
		}
		current.Reset()
		before = read
	}
	for line := range strings.Lines(text) {
		read++
		if separator.MatchString(line) {
			end()
		} else {
			current.WriteString(line)
		}
	}
	end()
	return documents
}
