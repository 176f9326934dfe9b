package desk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"oplab/internal/lesson/play"
)

// MaxManifests is how many bytes [Desk.Install] takes.
const MaxManifests = 2 << 20

// kubectl cannot apply a CRD and an object of its kind in one go, so they get a file each.
const crdFile, objectFile = "crds.yaml", "objects.yaml"

// Install puts manifests among the files, and applies them in a terminal as the learner would.
// A file that is there already is left as it is.
func (d *Desk) Install(manifests []byte) error {
	if len(manifests) > MaxManifests {
		return fmt.Errorf("The manifests are more than %d MiB, which is the limit.", MaxManifests>>20)
	}
	files, err := sortManifests(manifests)
	if err != nil {
		return fmt.Errorf("The manifests could not be read: %w.", err)
	}
	var lab play.Lab
	var lines []string
	for _, name := range []string{crdFile, objectFile} {
		if files[name] == "" {
			continue
		}
		if _, err := d.Save(name, []byte(files[name]), ""); err != nil && !errors.Is(err, ErrChanged) {
			return err
		}
		lab.Files = append([]play.Word{{Value: name}}, lab.Files...)
		// A large CRD does not fit in the annotation that a plain apply writes.
		lines = append(lines, map[string]string{crdFile: "kubectl apply --server-side -f ", objectFile: "kubectl apply -f "}[name]+name)
	}
	d.Prepare(&lab, nil)

	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	if d.lab == nil {
		return ErrNoLab
	}
	return d.runWhenFree(d.find(d.front), func(t *terminal) string {
		if t.dir != inHome(".") {
			lines = append([]string{"cd"}, lines...)
		}
		return strings.Join(lines, " && ")
	})
}

func sortManifests(manifests []byte) (map[string]string, error) {
	text := transform.NewReader(bytes.NewReader(manifests), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	documents, sorted := kubeyaml.NewYAMLReader(bufio.NewReader(text)), map[string][]string{}
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return map[string]string{crdFile: strings.Join(sorted[crdFile], "---\n"), objectFile: strings.Join(sorted[objectFile], "---\n")}, nil
		}
		if err != nil {
			return nil, err
		}
		var head *struct{ Kind string }
		switch err := yaml.Unmarshal(document, &head); {
		case err == nil && head == nil: // It has only comments.
		case err == nil && head.Kind == "CustomResourceDefinition":
			sorted[crdFile] = append(sorted[crdFile], string(document))
		default: // If it is broken, kubectl will say how.
			sorted[objectFile] = append(sorted[objectFile], string(document))
		}
	}
}
