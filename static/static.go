// Package static holds the pages' styles, scripts and icon. They are served as they are, with no build step.
package static

import "embed"

// Files is for this module's own pages. Its contents may change in any release.
//
//go:embed css js icon.svg
var Files embed.FS
