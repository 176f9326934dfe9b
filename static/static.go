// Package static holds the pages' styles, scripts and icon. They are served as they are.
// Only the libraries in bundles are built, by `npm run bundle`, and the result is committed.
package static

import "embed"

// Files is for this module's own pages. Its contents may change in any release.
//
//go:embed css js bundles/*.js bundles/*.css bundles/*.txt icon.svg
var Files embed.FS
