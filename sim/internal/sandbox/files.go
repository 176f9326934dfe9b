package sandbox

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/sandbox/sh"
)

// maxEntries limits the mounts of a container and the files of a volume, because each read searches them.
const maxEntries = 128

// systemFolders exist in most images. A well-known base image has no other folders at its top.
var systemFolders = strings.Fields(`/ /bin /boot /dev /etc
	/go /home /lib /lib64 /media /mnt /opt /proc /root /run /sbin /srv /sys /tmp /usr /var /var/log /var/run /var/tmp`)

func isWithin(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

// layerOf returns the start of the keys of a container's own files. No volume has such a name.
func layerOf(i int) string { return fmt.Sprint("#", i) }

// location says where a path leads.
type location struct {
	// key is the file's key in [State.Files].
	key string
	// The other fields are set if the path is in a volume. Inside is the path in that volume.
	mount  *corev1.VolumeMount
	volume *corev1.Volume
	inside string
}

func (v *view) locate(name string) location {
	at := location{key: path.Join(layerOf(v.index), name)}
	volumes := v.box.pod.Spec.Volumes
	for i := range v.spec.VolumeMounts {
		mount := &v.spec.VolumeMounts[i]
		point := path.Join("/", mount.MountPath)
		if !isWithin(name, point) || at.mount != nil && len(at.mount.MountPath) > len(mount.MountPath) {
			continue
		}
		j := slices.IndexFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if j < 0 {
			continue
		}
		inside := path.Join("/", mount.SubPath, v.expand(mount.SubPathExpr), strings.TrimPrefix(name, point))
		at = location{key: path.Join(mount.Name, inside), mount: mount, volume: &volumes[j], inside: inside}
	}
	return at
}

// isConfig reports whether a path is in a volume that the kubelet fills.
func (at location) isConfig() bool {
	v := at.volume
	return v != nil && (v.ConfigMap != nil || v.Secret != nil || v.DownwardAPI != nil || v.Projected != nil)
}

// config returns the files of a volume that the kubelet fills.
func (v *view) config(volume string) map[string]sh.File {
	s := v.box
	if files, remembered := s.state.Volumes[volume]; remembered {
		return files
	}
	if s.volumes[volume] == nil {
		s.volumes = withEntry(s.volumes, volume, s.world.Volume(volume))
	}
	size := 0
	for name, file := range s.volumes[volume] {
		size += len(name) + len(file.Data)
	}
	if size <= maxRememberedBytes {
		s.state.Volumes = withEntry(s.state.Volumes, volume, s.volumes[volume])
	}
	return s.volumes[volume]
}

func withEntry[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}

// copySubPaths copies each file that is mounted with subPath, because such a file is never updated.
func (v *view) copySubPaths() {
	for _, mount := range v.spec.VolumeMounts {
		name := path.Join("/", mount.MountPath)
		if mount.SubPath == "" || !v.locate(name).isConfig() {
			continue
		}
		if file, err := v.Read(name); err == nil && len(file.Data) <= maxFileBytes {
			_ = v.store(path.Join(layerOf(v.index), name), storedFile{File: file}) // If it does not fit, it stays live.
		}
	}
}

// Read implements [sh.System].
func (v *view) Read(name string) (sh.File, error) {
	at := v.locate(name)
	if len(v.spec.VolumeMounts) > maxEntries || at.isConfig() && len(v.config(at.volume.Name)) > maxEntries {
		return sh.File{}, fmt.Errorf("commands that search more than %d mounts, or files of a volume", maxEntries)
	}
	denied := false
	if at.isConfig() {
		at.key = path.Join(layerOf(v.index), name) // This finds the copy of a file that is mounted with subPath.
		denied = !mayRead(v, at)
	}
	if stored, found := v.box.state.Files[at.key]; found && stored.Removed {
		return sh.File{}, sh.ErrNotExist
	} else if found {
		stored.Denied = denied
		return stored.File, nil
	}
	if file, found := v.given(name, at)[name]; found {
		file.Denied = denied
		return file, nil
	}
	if len(v.children(name, at)) > 0 || at.mount != nil && name == path.Join("/", at.mount.MountPath) {
		return sh.File{Folder: true}, nil
	}
	if name == "/dev/null" || name == v.spec.TerminationMessagePath {
		return sh.File{}, nil
	}
	if at.mount == nil && (slices.Contains(systemFolders, name) || name == v.image.Folder) {
		return sh.File{Folder: true}, nil
	}
	if err := v.whyUnknown(name, at); err != nil {
		return sh.File{}, err
	}
	return sh.File{}, sh.ErrNotExist
}

// given returns the files near a path that no command wrote, by their paths in the container.
func (v *view) given(name string, at location) map[string]sh.File {
	files := map[string]sh.File{}
	if at.isConfig() {
		for inside, file := range v.config(at.volume.Name) {
			if rest, found := strings.CutPrefix("/"+inside, at.inside); found && isWithin("/"+inside, at.inside) {
				files[path.Join(name, rest)] = file
			}
		}
	} else if server := v.image.Server; at.mount == nil && server != nil && server.DocumentRoot != "" {
		files[server.DocumentRoot] = sh.File{Folder: true}
		files[path.Join(server.DocumentRoot, "index.html")] = sh.File{Data: server.Index}
	}
	return files
}

// children returns the names that are known to be in a folder.
func (v *view) children(name string, at location) []string {
	found := map[string]bool{}
	add := func(descendant, folder string, exists bool) {
		if descendant != folder && isWithin(descendant, folder) {
			child, _, isDeeper := strings.Cut(strings.TrimPrefix(descendant[len(folder):], "/"), "/")
			if exists || !isDeeper {
				found[child] = exists
			}
		}
	}
	for given := range v.given(name, at) {
		add(given, name, true)
	}
	for _, key := range slices.Sorted(maps.Keys(v.box.state.Files)) {
		add(key, at.key, !v.box.state.Files[key].Removed)
	}
	for _, mount := range v.spec.VolumeMounts {
		add(path.Join("/", mount.MountPath), name, true)
	}
	maps.DeleteFunc(found, func(_ string, exists bool) bool { return !exists })
	return slices.Sorted(maps.Keys(found))
}

// whyUnknown returns nil if the lab knows every file at a path and below it. Otherwise the error names the cause.
func (v *view) whyUnknown(name string, at location) error {
	const format = "a command that reads %s, because it does not know the files of %s"
	for key := at.key; strings.Contains(key, "/"); key = path.Dir(key) {
		if stored := v.box.state.Files[key]; stored.Removed || stored.Folder && !stored.Partial {
			return nil
		}
	}
	switch {
	case at.isConfig():
		return nil
	case at.mount != nil && at.volume.EmptyDir == nil:
		return fmt.Errorf(format, name, "the volume "+at.volume.Name+" from before this pod")
	case at.mount != nil:
		for i, other := range v.box.state.Containers {
			mounts := func(mount corev1.VolumeMount) bool { return mount.Name == at.mount.Name && !mount.ReadOnly }
			if other.mayWriteAnything() && slices.ContainsFunc(v.box.specs[i].VolumeMounts, mounts) {
				return fmt.Errorf(format, name, "the container "+v.box.specs[i].Name)
			}
		}
		return nil
	case v.container.mayWriteAnything():
	case isWithin(name, "/tmp"):
		return nil
	case v.image.Server != nil && v.image.Server.DocumentRoot != "" && isWithin(name, v.image.Server.DocumentRoot):
		return nil
	case v.image.Known && v.image.Server == nil && !slices.Contains(systemFolders, "/"+strings.Split(name, "/")[1]):
		return nil
	}
	return fmt.Errorf(format, name, "the image "+v.container.Image)
}

// List implements [sh.System].
func (v *view) List(name string) ([]string, error) {
	at := v.locate(name)
	if _, err := v.Read(name); err != nil {
		return nil, err
	}
	return v.children(name, at), v.whyUnknown(name, at)
}
