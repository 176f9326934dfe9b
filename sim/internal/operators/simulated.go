package operators

import (
	"embed"
	"io/fs"
	"slices"

	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/operators/outline"
)

//go:embed */manifests/kinds.yaml
var outlines embed.FS

// ownFolders are the folders of the operators that the lab invented. No real operator does more with their kinds.
var ownFolders = []string{"database", "flight", "scripted"}

// RealCRDs returns the CRDs of the operators that simulate a real project.
func RealCRDs() (all []outline.CRD, err error) {
	folders, err := outlines.ReadDir(".")
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if slices.Contains(ownFolders, folder.Name()) {
			continue
		}
		files, err := fs.Sub(outlines, folder.Name())
		if err != nil {
			return nil, err
		}
		crds, err := kit.Definitions(files)
		if err != nil {
			return nil, err
		}
		all = append(all, crds...)
	}
	return all, nil
}
