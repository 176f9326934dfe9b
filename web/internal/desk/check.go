package desk

import (
	"context"
	"io"
	"strings"

	"oplab/internal/terminal/console"
)

// Helps reports whether the step lets the editor use the cluster's schemas and dry runs.
func (d *Desk) Helps() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lab != nil && d.lab.Helps()
}

// DryRun asks the API server about a manifest, and stores nothing. A desk does one at a time.
func (d *Desk) DryRun(ctx context.Context, manifest string) (stderr string, accepted bool, err error) {
	select {
	case shell := <-d.checker:
		defer func() { d.checker <- shell }()
		var complaints strings.Builder
		status, err := shell.Run(ctx, console.Line{
			Text: "kubectl apply --dry-run=server -f -", Stdin: strings.NewReader(manifest), Stdout: io.Discard, Stderr: &complaints,
		})
		if err == nil {
			err = ctx.Err()
		}
		return complaints.String(), status == 0, err
	case <-ctx.Done():
		return "", false, ctx.Err()
	}
}
