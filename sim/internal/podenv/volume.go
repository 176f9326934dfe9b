package podenv

import (
	"cmp"
	"fmt"
	"path"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/sandbox"
	"oplab/sim/internal/sandbox/sh"
)

// Volume implements [sandbox.World].
func (p Pod) Volume(name string) map[string]sh.File {
	for _, volume := range p.Spec.Volumes {
		if volume.Name == name {
			files, _ := p.Files(volume) // The kubelet reports the error.
			return files
		}
	}
	return nil
}

// Files returns the files that the kubelet puts in a volume, and the reason if the volume cannot be mounted.
func (p Pod) Files(volume corev1.Volume) (files map[string]sh.File, err error) {
	files = map[string]sh.File{}
	for _, part := range sandbox.Projections(&volume) {
		switch {
		case part.Secret != nil:
			from := secret(part.Secret.LocalObjectReference, part.Secret.Optional)
			err = cmp.Or(err, p.project(files, from, part.Secret.Items))
		case part.ConfigMap != nil:
			from := configMap(part.ConfigMap.LocalObjectReference, part.ConfigMap.Optional)
			err = cmp.Or(err, p.project(files, from, part.ConfigMap.Items))
		case part.ServiceAccountToken != nil:
			files[part.ServiceAccountToken.Path] = sh.File{Partial: true}
		case part.DownwardAPI != nil:
			for _, item := range part.DownwardAPI.Items {
				if item.FieldRef != nil {
					files[path.Clean(item.Path)] = sh.File{Data: p.field(item.FieldRef.FieldPath)}
				} else if item.ResourceFieldRef != nil {
					files[path.Clean(item.Path)] = sh.File{Data: p.resource("", item.ResourceFieldRef)}
				}
			}
		}
	}
	return files, err
}

// project adds some keys of a source to a volume, or all keys if there are no items. It follows MakePayload.
func (p Pod) project(files map[string]sh.File, from source, items []corev1.KeyToPath) error {
	data, err := p.read(from)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		for key := range data {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		switch value, found := data[item.Key]; {
		case found && utf8.ValidString(value):
			files[path.Clean(item.Path)] = sh.File{Data: value}
		case found: // Commands handle only text.
			files[path.Clean(item.Path)] = sh.File{Partial: true}
		case from.optional:
		case from.kind == "Secret":
			return fmt.Errorf("references non-existent secret key: %s", item.Key)
		default:
			return fmt.Errorf("configmap references non-existent config key: %s", item.Key)
		}
	}
	return nil
}
