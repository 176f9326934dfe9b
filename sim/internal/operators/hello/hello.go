// Package hello is a small chart with no operator, for a first try of Helm.
package hello

import (
	"embed"

	"oplab/sim/internal/operators/charts"
)

//go:embed all:chart
var files embed.FS

// Chart installs a web server with one page.
var Chart = charts.Chart{
	Name: "hello", Description: "A web server with one page, for trying Helm", Files: files,
	Versions: []charts.Version{{Chart: "1.1.0", App: "1.29"}, {Chart: "1.0.0", App: "1.28"}},
}
