// Package views draws the pages with templ. The *_templ.go files are generated: edit the
// .templ files and run `go generate ./...`.
package views

//go:generate go tool templ fmt -log-level warn .
//go:generate go tool templ generate -log-level warn

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"

	"oplab/static"
)

// assetVersion is part of every asset's URL, so browsers can keep them for good.
var assetVersion = sync.OnceValue(func() string {
	digest := sha256.New()
	for _, name := range append(assetNames("*/*"), assetNames("*/*/*")...) {
		data, _ := static.Files.ReadFile(name) // A folder adds nothing.
		digest.Write(data)
	}
	return hex.EncodeToString(digest.Sum(nil)[:6])
})

func assetNames(pattern string) []string {
	names, _ := fs.Glob(static.Files, pattern) // The patterns are constants.
	return names
}

func asset(name string) string { return "/static/" + assetVersion() + "/" + name }

// ServeLoader serves /embed.js. Its address cannot change, so it is kept only briefly.
func ServeLoader(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=600")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	http.ServeFileFS(w, r, static.Files, "js/widget/loader.js")
}

// ServeAsset serves /static/{version}/*.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	name := chi.URLParam(r, "*")
	if info, err := fs.Stat(static.Files, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	if chi.URLParam(r, "version") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, static.Files, name)
}
