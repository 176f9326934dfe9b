package views

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"slices"
	"sync"

	"oplab/static"
)

// AssetVersion returns a digest of the static files. It is part of every asset's URL, so a browser can cache an asset
// without a time limit.
var AssetVersion = sync.OnceValue(func() string {
	digest := sha256.New()
	for _, name := range append(assetNames("*/*"), assetNames("*/*/*")...) {
		data, _ := static.Files.ReadFile(name) // Only a folder fails to be read, and it has no data.
		digest.Write(data)
	}
	return hex.EncodeToString(digest.Sum(nil)[:6])
})

func assetNames(pattern string) []string {
	names, _ := fs.Glob(static.Files, pattern) // Only a malformed pattern fails, and the patterns are constants.
	return names
}

// asset returns the URL of a static file.
func asset(name string) string { return "/static/" + AssetVersion() + "/" + name }

// lessonScripts returns the JavaScript modules that a lesson's page will import, so that the browser can preload them.
func lessonScripts(p Page) []string {
	if p.Step.Lab == nil || p.Widget != nil {
		return assetNames("js/*.js")
	}
	return slices.Concat(assetNames("js/*.js"), assetNames("js/lab/*.js"), assetNames("bundles/*.js"))
}
