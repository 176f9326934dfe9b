package terminals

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
	"oplab/internal/terminal/memfs"
)

// MaxManifests is the most bytes that [Manager.Install] accepts.
const MaxManifests = 2 << 20

// One kubectl command cannot apply both a CRD and an object of its kind, so CRDs get a file of their own.
const (
	crdFile    = "crds.yaml"
	objectFile = "objects.yaml"
)

// applyCommands has the command that applies each file. CRDs use server-side apply, because a large CRD does not fit
// in the annotation that client-side apply writes.
var applyCommands = map[string]string{
	crdFile:    "kubectl apply --server-side -f " + crdFile,
	objectFile: "kubectl apply -f " + objectFile,
}

// Install saves manifests in the learner's home folder, and applies them in a terminal as the learner would.
// It does not overwrite a file that already exists.
func (m *Manager) Install(manifests []byte) error {
	if len(manifests) > MaxManifests {
		return fmt.Errorf("The manifests are more than %d MiB, which is the limit.", MaxManifests>>20)
	}
	files, err := splitManifests(manifests)
	if err != nil {
		return fmt.Errorf("The manifests could not be read: %w.", err)
	}
	var lab play.Lab
	var lines []string
	for _, name := range []string{crdFile, objectFile} {
		if files[name] == "" {
			continue
		}
		if _, err := m.Save(name, []byte(files[name]), ""); err != nil && !errors.Is(err, ErrChanged) {
			return err
		}
		lab.Files = append([]play.Word{{Value: name}}, lab.Files...)
		lines = append(lines, applyCommands[name])
	}
	m.Prepare(&lab, nil)

	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.publish()
	if m.lab == nil {
		return ErrNoLab
	}
	return m.runInFreeTerminal(m.find(m.selected), func(t *terminal) string {
		if t.dir != memfs.Home {
			lines = append([]string{"cd"}, lines...)
		}
		return strings.Join(lines, " && ")
	})
}

// splitManifests separates the CRDs from the other YAML documents. It returns the content of crdFile and objectFile.
func splitManifests(manifests []byte) (map[string]string, error) {
	text := transform.NewReader(bytes.NewReader(manifests), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	documents := kubeyaml.NewYAMLReader(bufio.NewReader(text))
	var crds, objects []string
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		var header *struct{ Kind string }
		switch err := yaml.Unmarshal(document, &header); {
		case err == nil && header == nil:
			// The document has only comments.
		case err == nil && header.Kind == "CustomResourceDefinition":
			crds = append(crds, string(document))
		default:
			// This includes invalid YAML, which kubectl will report to the learner.
			objects = append(objects, string(document))
		}
	}
	return map[string]string{crdFile: strings.Join(crds, "---\n"), objectFile: strings.Join(objects, "---\n")}, nil
}
