// Package takeaway turns what people have made on a cluster into manifests for a real one.
package takeaway

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/internal/words"
)

// first are the kinds that others need, in order. Other built-in kinds follow, then custom ones, and webhooks last.
var first = []string{"Namespace", "CustomResourceDefinition", "ServiceAccount", "ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding", "ConfigMap"}

const howTo = `# kubectl apply --server-side -f manifests.yaml
# If it has a CRD and an object of that kind, run that twice: the first run teaches the cluster the kind.
`

var (
	// fromElsewhere matches a command that installs something of a real project, whose copy in the lab is simplified.
	fromElsewhere = regexp.MustCompile(`\bhelm (install|upgrade)\b|\bhttps://`)
	labImage      = regexp.MustCompile(`"image":"(oplab\.example/[\w./:-]+)"`)
)

// Manifests returns one file of YAML. It leaves out what controllers made, since they will make it again.
func Manifests(view observe.View) ([]byte, error) {
	var kept []*object.Object
	notes := map[string]bool{}
	for _, o := range madeByPeople(view) {
		command := o.Origin.Deed.Program
		switch {
		case o.Labels["app.kubernetes.io/managed-by"] == "Helm" && command == "" || o.Labels["owner"] == "helm":
			notes["Helm's releases are left out. Install them again."] = true
		case fromElsewhere.MatchString(command) && !strings.Contains(command, "https://oplab.example/"):
			notes["First install this, which is left out: "+command] = true
		case o.Kind == "Secret":
			notes["Create this Secret yourself: "+o.Namespace+"/"+o.Name] = true
		default:
			kept = append(kept, o)
			for _, image := range labImage.FindAllSubmatch(o.JSON, -1) {
				notes["This image exists only in the lab: "+string(image[1])] = true
			}
		}
	}
	file := bytes.NewBufferString(howTo)
	for _, note := range slices.Sorted(maps.Keys(notes)) {
		fmt.Fprintf(file, "# %s\n", strings.Join(strings.Fields(note), " ")) // No line break in a command can end the comment.
	}
	if len(kept) == 0 {
		fmt.Fprintln(file, "# There is nothing else to apply.")
	}
	for _, o := range kept {
		document, err := yaml.Marshal(portable(o))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", words.Cut(o.Ref().String(), 100), err)
		}
		file.WriteString("---\n")
		file.Write(document)
	}
	return file.Bytes(), nil
}

func madeByPeople(view observe.View) (found []*object.Object) {
	rank := map[*object.Object]int{}
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			_, listed := rank[o]
			if listed || o.Origin == nil || o.Origin.Controller != "" || o.Deleting || len(o.Owners) > 0 || o.Kind == "Event" || o.Kind == "Lease" {
				continue
			}
			switch rank[o] = slices.Index(first, o.Kind); {
			case strings.HasSuffix(o.Kind, "WebhookConfiguration"):
				rank[o] = len(first) + 2
			case kind.Learned:
				rank[o] = len(first) + 1
			case rank[o] < 0:
				rank[o] = len(first)
			}
			found = append(found, o)
		}
	}
	slices.SortStableFunc(found, func(a, b *object.Object) int { return cmp.Compare(rank[a], rank[b]) })
	return found
}

// assigned lists, by kind, the fields that a cluster chooses for itself.
var assigned = map[string][]string{
	"Namespace": {"spec"}, "Service": {"spec.clusterIP", "spec.clusterIPs"}, "Pod": {"spec.nodeName"}, "PersistentVolumeClaim": {"spec.volumeName"},
	"Job": {"spec.selector", "spec.template.metadata.labels"},
}

// bookkeeping matches the labels and annotations that Kubernetes adds.
var bookkeeping = regexp.MustCompile(`^(kubectl|deployment|pv|volume|volume\.beta|batch)\.kubernetes\.io/|^kubernetes\.io/metadata\.name$|^(controller-uid|job-name)$`)

func portable(o *object.Object) map[string]any {
	manifest := unstructured.Unstructured{Object: runtime.DeepCopyJSON(o.Fields())}
	labels, annotations := manifest.GetLabels(), manifest.GetAnnotations()
	delete(manifest.Object, "status")
	delete(manifest.Object, "metadata")
	manifest.SetName(o.Name)
	manifest.SetNamespace(o.Namespace)
	for field, set := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
		if maps.DeleteFunc(set, func(key, _ string) bool { return bookkeeping.MatchString(key) }); len(set) > 0 {
			_ = unstructured.SetNestedStringMap(manifest.Object, set, "metadata", field) // Its metadata is a map.
		}
	}
	if address, _, _ := unstructured.NestedString(manifest.Object, "spec", "clusterIP"); address == "None" {
		return manifest.Object
	}
	for _, path := range assigned[o.Kind] {
		if o.Resource.Group == "" || o.Resource.Group == "batch" {
			unstructured.RemoveNestedField(manifest.Object, strings.Split(path, ".")...)
		}
	}
	return manifest.Object
}
