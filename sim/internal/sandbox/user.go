package sandbox

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/sandbox/sh"
)

func securityOf(v *view) (own corev1.SecurityContext, shared corev1.PodSecurityContext) {
	return ptr.Deref(v.spec.SecurityContext, own), ptr.Deref(v.box.pod.Spec.SecurityContext, shared)
}

// userOf follows DetermineEffectiveSecurityContext, and adds the groups as a container runtime does.
func userOf(v *view) sh.User {
	own, shared := securityOf(v)
	user := sh.User{
		ID:    ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 0),
		Group: ptr.Deref(cmp.Or(own.RunAsGroup, shared.RunAsGroup), 0),
	}
	groups := append([]int64{user.Group}, shared.SupplementalGroups...)
	if shared.FSGroup != nil {
		groups = append(groups, *shared.FSGroup)
	}
	slices.Sort(groups)
	user.Groups = slices.Compact(groups)
	return user
}

// mayRead reports whether a container can read a file that the kubelet wrote. Such a file belongs to root.
// If the pod has an fsGroup, the kubelet lets that group read the file, whatever its mode is.
func mayRead(v *view, at location) bool {
	const byGroup, byOthers = 0o040, 0o004
	user := userOf(v)
	if _, shared := securityOf(v); user.ID == 0 || shared.FSGroup != nil {
		return true
	}
	if slices.Contains(user.Groups, 0) {
		return modeOf(at)&byGroup != 0
	}
	return modeOf(at)&byOthers != 0
}

// modeOf returns the mode of a file in a volume that the kubelet fills.
func modeOf(at location) int32 {
	const readable = 0o644
	var mode, byDefault *int32
	consider := func(name string, own *int32) {
		if path.Join("/", name) == at.inside {
			mode = own
		}
	}
	for _, part := range Projections(at.volume) {
		var keys []corev1.KeyToPath
		switch {
		case part.Secret != nil:
			keys = part.Secret.Items
		case part.ConfigMap != nil:
			keys = part.ConfigMap.Items
		case part.ServiceAccountToken != nil: // The kubelet gives a token to the pod's user.
			consider(part.ServiceAccountToken.Path, new(int32(readable)))
		case part.DownwardAPI != nil:
			for _, item := range part.DownwardAPI.Items {
				consider(item.Path, item.Mode)
			}
		}
		for _, item := range keys {
			consider(item.Path, item.Mode)
		}
	}
	switch volume := at.volume; {
	case volume.Secret != nil:
		byDefault = volume.Secret.DefaultMode
	case volume.ConfigMap != nil:
		byDefault = volume.ConfigMap.DefaultMode
	case volume.DownwardAPI != nil:
		byDefault = volume.DownwardAPI.DefaultMode
	case volume.Projected != nil:
		byDefault = volume.Projected.DefaultMode
	}
	return ptr.Deref(cmp.Or(mode, byDefault), readable)
}

// Projections describes any volume that the kubelet fills as a projected volume.
func Projections(volume *corev1.Volume) []corev1.VolumeProjection {
	var only corev1.VolumeProjection
	switch {
	case volume.Projected != nil:
		return volume.Projected.Sources
	case volume.Secret != nil:
		only.Secret = &corev1.SecretProjection{Items: volume.Secret.Items, Optional: volume.Secret.Optional}
		only.Secret.Name = volume.Secret.SecretName
	case volume.ConfigMap != nil:
		only.ConfigMap = &corev1.ConfigMapProjection{Items: volume.ConfigMap.Items, Optional: volume.ConfigMap.Optional}
		only.ConfigMap.Name = volume.ConfigMap.Name
	case volume.DownwardAPI != nil:
		only.DownwardAPI = &corev1.DownwardAPIProjection{Items: volume.DownwardAPI.Items}
	}
	return []corev1.VolumeProjection{only}
}
