// Package dryrun puts the API server's objections to a file on the lines that they are about.
package dryrun

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Limits on a file that is checked as it is typed.
const (
	MaxBytes     = 512 << 10
	maxDocuments = 25
	maxProblems  = 50
)

// Apply tries one document on the cluster, and returns what kubectl printed on its standard error.
type Apply func(ctx context.Context, manifest string) (stderr string, accepted bool, err error)

// Report is the verdict on a file.
type Report struct {
	// Skipped says why the file was not tried, or is empty.
	Skipped  string    `json:"skipped,omitempty"`
	Problems []Problem `json:"problems"`
}

// Problem is an objection in the server's own words. Lines count from 1.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

var (
	separator = regexp.MustCompile(`^---\s*(#.*)?\s*$`)
	content   = regexp.MustCompile(`(?m)^\s*[^#\s]`)
	typeKey   = regexp.MustCompile(`(?m)(^\s*|")(apiVersion|kind)"?\s*:`)
	// resourceVersion is the line of that field, as kubectl prints it.
	resourceVersion = regexp.MustCompile(`(?m)^ +"?resourceVersion"?: "\d+",?$`)
	// notManifests have an apiVersion, but are not for the API server.
	notManifests = []string{"Chart.yaml", "kustomization.yaml", "kustomization.yml"}
)

// Check tries each document of a file by itself, since kubectl's errors do not say which one they mean.
func Check(ctx context.Context, name, text string, apply Apply) (Report, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	report := Report{Problems: []Problem{}}
	if len(text) > MaxBytes {
		report.Skipped = fmt.Sprintf("Not checked: over %d KiB", MaxBytes>>10)
		return report, nil
	}
	// kubectl edit sends only what was changed, so a write by someone else meanwhile is no conflict.
	if strings.HasPrefix(path.Base(name), "kubectl-edit-") {
		text = resourceVersion.ReplaceAllString(text, "")
	}
	documents := split(text)
	switch {
	case !typeKey.MatchString(text) || slices.Contains(notManifests, path.Base(name)) || strings.Contains(name, "/templates/"):
		report.Skipped = "Not a manifest"
	case len(documents) > maxDocuments:
		report.Skipped = fmt.Sprintf("Not checked: over %d documents", maxDocuments)
	}
	if report.Skipped != "" {
		return report, nil
	}

	// A dry run stores nothing, so it misses a namespace that the file itself would have made.
	var excused []string
	for _, d := range documents {
		stderr, accepted, err := apply(ctx, d.text)
		if err != nil {
			return Report{}, err
		}
		if namespace := d.namespaceMade(); namespace != "" {
			excused = append(excused, fmt.Sprintf("namespaces %q not found", namespace))
		}
		if !accepted && !slices.ContainsFunc(excused, func(excuse string) bool { return strings.Contains(stderr, excuse) }) {
			report.Problems = append(report.Problems, d.problems(stderr)...)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return a.Line - b.Line })
	report.Problems = report.Problems[:min(len(report.Problems), maxProblems)]
	return report, nil
}

// split leaves out the documents that hold only comments.
func split(text string) (documents []*document) {
	var current strings.Builder
	before, read := 0, 0
	end := func() {
		if content.MatchString(current.String()) {
			documents = append(documents, &document{text: current.String(), before: before})
		}
		current.Reset()
		before = read
	}
	for line := range strings.Lines(text) {
		if read++; separator.MatchString(line) {
			end()
		} else {
			current.WriteString(line)
		}
	}
	end()
	return documents
}
