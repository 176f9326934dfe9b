package handlers

import (
	"io/fs"
	"net/http"

	"github.com/go-chi/chi/v5"

	"oplab/static"
	"oplab/web/internal/views"
)

// serveAsset lets browsers keep a file for a year if its address has the current version.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := chi.URLParam(r, "*")
	if info, err := fs.Stat(static.Files, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	if chi.URLParam(r, "version") == views.AssetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, static.Files, name)
}

// serveWidgetLoader serves the script that other sites include. Its address cannot change, so it is kept only briefly.
func serveWidgetLoader(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=600")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	http.ServeFileFS(w, r, static.Files, "js/widget/loader.js")
}
