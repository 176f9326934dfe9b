package validate

import (
	"fmt"
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// podVolumes checks a pod's volumes, and returns the names of the valid ones. Only valid volumes can be mounted.
func podVolumes(f Field, volumes []corev1.Volume) sets.Set[string] {
	valid := sets.New[string]()
	for i, volume := range volumes {
		at := f.index(i)
		if f.passes(func() {
			volumeSource(at, volume.VolumeSource)
			at.child("name").required(dnsLabel, volume.Name)
		}) {
			unique(at.child("name"), valid, volume.Name)
		}
	}
	return valid
}

func volumeSource(f Field, v corev1.VolumeSource) {
	switch {
	case v.EmptyDir != nil:
		f.child("emptyDir", "sizeLimit").forbiddenIf(v.EmptyDir.SizeLimit != nil && v.EmptyDir.SizeLimit.Sign() < 0,
			"SizeLimit field must be a valid resource quantity")
	case v.HostPath != nil:
		hostPath(f.child("hostPath"), v.HostPath)
	case v.Secret != nil:
		f.child("secret", "secretName").need(v.Secret.SecretName != "")
		keyFiles(f.child("secret"), v.Secret.DefaultMode, v.Secret.Items)
	case v.NFS != nil:
		nfs(f.child("nfs"), v.NFS)
	case v.PersistentVolumeClaim != nil:
		f.child("persistentVolumeClaim", "claimName").need(v.PersistentVolumeClaim.ClaimName != "")
	case v.DownwardAPI != nil:
		f.child("downwardAPI", "defaultMode").fileMode(v.DownwardAPI.DefaultMode)
		fieldFiles(f.child("downwardAPI"), v.DownwardAPI.Items)
	case v.ConfigMap != nil:
		f.child("configMap", "name").need(v.ConfigMap.Name != "")
		keyFiles(f.child("configMap"), v.ConfigMap.DefaultMode, v.ConfigMap.Items)
	case v.Projected != nil:
		f.child("projected", "defaultMode").fileMode(v.Projected.DefaultMode)
		projections(f.child("projected"), v.Projected.Sources)
	case v.CSI != nil:
		f.child("csi", "driver").need(v.CSI.Driver != "")
	case v.Ephemeral != nil:
		if at := f.child("ephemeral", "volumeClaimTemplate"); at.need(v.Ephemeral.VolumeClaimTemplate != nil) {
			claimSpec(at.child("spec"), &v.Ephemeral.VolumeClaimTemplate.Spec)
		}
	}
	f.onlyOne(v, "volume type")
}

func hostPath(f Field, source *corev1.HostPathVolumeSource) {
	if f.child("path").need(source.Path != "") {
		f.child("path").noBacksteps(source.Path)
		nilOrOneOf(f.child("type"), source.Type,
			corev1.HostPathUnset, corev1.HostPathBlockDev, corev1.HostPathCharDev, corev1.HostPathDirectory,
			corev1.HostPathDirectoryOrCreate, corev1.HostPathFile, corev1.HostPathFileOrCreate, corev1.HostPathSocket)
	}
}

func nfs(f Field, source *corev1.NFSVolumeSource) {
	f.child("server").need(source.Server != "")
	f.child("path").need(source.Path != "")
	f.child("path").invalidIf(!path.IsAbs(source.Path), source.Path, "must be an absolute path")
}

func keyFiles(f Field, defaultMode *int32, items []corev1.KeyToPath) {
	f.child("defaultMode").fileMode(defaultMode)
	for i, item := range items {
		at := f.child("items").index(i)
		at.child("key").need(item.Key != "")
		at.child("path").fileName(item.Path)
		at.child("mode").fileMode(item.Mode)
	}
}

func fieldFiles(f Field, items []corev1.DownwardAPIVolumeFile) {
	for _, item := range items {
		f.child("path").fileName(item.Path)
		if item.FieldRef != nil {
			podField(f.child("fieldRef"), item.FieldRef, fileFields)
		} else if ref := item.ResourceFieldRef; ref != nil {
			f.child("resourceFieldRef", "containerName").need(ref.ContainerName != "")
		}
		f.need(item.FieldRef != nil || item.ResourceFieldRef != nil, "one of fieldRef and resourceFieldRef is required")
	}
}

func projections(f Field, sources []corev1.VolumeProjection) {
	paths := sets.New[string]()
	distinct := func(name string, items []corev1.KeyToPath) {
		for _, item := range items {
			f.invalidIf(paths.Has(item.Path), fmt.Sprintf("%.253s", name), "conflicting duplicate paths")
			paths.Insert(item.Path)
		}
	}
	for i, source := range sources {
		switch at := f.child("sources").index(i); {
		case source.Secret != nil:
			at.child("secret", "name").need(source.Secret.Name != "")
			keyFiles(at.child("secret"), nil, source.Secret.Items)
			distinct(source.Secret.Name, source.Secret.Items)
		case source.ConfigMap != nil:
			at.child("configMap", "name").need(source.ConfigMap.Name != "")
			keyFiles(at.child("configMap"), nil, source.ConfigMap.Items)
			distinct(source.ConfigMap.Name, source.ConfigMap.Items)
		case source.DownwardAPI != nil:
			fieldFiles(at.child("downwardAPI"), source.DownwardAPI.Items)
		case source.ServiceAccountToken != nil:
			seconds := *source.ServiceAccountToken.ExpirationSeconds
			at.child("serviceAccountToken", "expirationSeconds").invalidIf(seconds < 600, seconds,
				"may not specify a duration less than 10 minutes")
			f.child("path").fileName(source.ServiceAccountToken.Path)
		}
		f.child("sources").index(i).forbiddenIf(len(setFields(source)) > 1,
			"may not specify more than 1 volume type per source")
	}
}
