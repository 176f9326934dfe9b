package kinds

import (
	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// defaultPodSpec follows SetDefaults_PodSpec, for pods and for every kind's pod template.
func defaultPodSpec(spec *corev1.PodSpec) {
	orDefault(&spec.DNSPolicy, corev1.DNSClusterFirst)
	orDefault(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	orDefault(&spec.SchedulerName, corev1.DefaultSchedulerName)
	orDefault(&spec.SecurityContext, &corev1.PodSecurityContext{})
	orDefault(&spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	orDefault(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	eachContainer(spec, defaultContainer)
	for i := range spec.EphemeralContainers {
		defaultContainer((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
}

func eachContainer(spec *corev1.PodSpec, visit func(*corev1.Container)) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			visit(&containers[i])
		}
	}
}

// pullPolicy returns the default policy for an image. No tag means :latest, which may have changed since the last pull.
func pullPolicy(name string) corev1.PullPolicy {
	image, err := reference.ParseNormalizedNamed(name)
	tagged, hasTag := image.(reference.Tagged)
	if err == nil && (hasTag && tagged.Tag() == "latest" || reference.IsNameOnly(image)) {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func defaultContainer(c *corev1.Container) {
	if c.ImagePullPolicy == "" {
		c.ImagePullPolicy = pullPolicy(c.Image)
	}
	orDefault(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	orDefault(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		orDefault(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if env.ValueFrom != nil && env.ValueFrom.FieldRef != nil {
			orDefault(&env.ValueFrom.FieldRef.APIVersion, "v1")
		}
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if probe == nil {
			continue
		}
		orDefault(&probe.TimeoutSeconds, 1)
		orDefault(&probe.PeriodSeconds, 10)
		orDefault(&probe.SuccessThreshold, 1)
		orDefault(&probe.FailureThreshold, 3)
		defaultHTTPGet(probe.HTTPGet)
		if probe.GRPC != nil {
			orDefault(&probe.GRPC.Service, new(""))
		}
	}
	if hooks := c.Lifecycle; hooks != nil {
		defaultHTTPGet(ptr.Deref(hooks.PostStart, corev1.LifecycleHandler{}).HTTPGet)
		defaultHTTPGet(ptr.Deref(hooks.PreStop, corev1.LifecycleHandler{}).HTTPGet)
	}
}

func defaultVolume(v *corev1.VolumeSource) {
	mode := new(corev1.SecretVolumeSourceDefaultMode)
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.Secret != nil:
		orDefault(&v.Secret.DefaultMode, mode)
	case v.ConfigMap != nil:
		orDefault(&v.ConfigMap.DefaultMode, mode)
	case v.Projected != nil:
		orDefault(&v.Projected.DefaultMode, mode)
		for _, source := range v.Projected.Sources {
			defaultFieldFiles(ptr.Deref(source.DownwardAPI, corev1.DownwardAPIProjection{}).Items)
			if token := source.ServiceAccountToken; token != nil {
				orDefault(&token.ExpirationSeconds, new(int64(3600)))
			}
		}
	case v.DownwardAPI != nil:
		orDefault(&v.DownwardAPI.DefaultMode, mode)
		defaultFieldFiles(v.DownwardAPI.Items)
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		orDefault(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	case v.Image != nil:
		orDefault(&v.Image.PullPolicy, pullPolicy(v.Image.Reference))
	case v.HostPath != nil:
		orDefault(&v.HostPath.Type, new(corev1.HostPathUnset))
	}
}

func defaultHTTPGet(get *corev1.HTTPGetAction) {
	if get != nil {
		orDefault(&get.Path, "/")
		orDefault(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func defaultFieldFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		if file.FieldRef != nil {
			orDefault(&file.FieldRef.APIVersion, "v1")
		}
	}
}
