package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var specPath = field.NewPath("spec")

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

func defaultContainer(c *corev1.Container) {
	// An image with no tag means :latest, which may have changed since the last pull.
	last := c.Image[strings.LastIndex(c.Image, "/")+1:]
	if c.Image != "" && (strings.HasSuffix(last, ":latest") || !strings.Contains(last, ":")) {
		orDefault(&c.ImagePullPolicy, corev1.PullAlways)
	}
	orDefault(&c.ImagePullPolicy, corev1.PullIfNotPresent)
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
		if probe.HTTPGet != nil {
			orDefault(&probe.HTTPGet.Path, "/")
			orDefault(&probe.HTTPGet.Scheme, corev1.URISchemeHTTP)
		}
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
	case v.DownwardAPI != nil:
		orDefault(&v.DownwardAPI.DefaultMode, mode)
	case v.HostPath != nil:
		orDefault(&v.HostPath.Type, new(corev1.HostPathUnset))
	}
}

func validatePodSpec(spec *corev1.PodSpec, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	if len(spec.Containers) == 0 {
		errs = append(errs, field.Required(path.Child("containers"), ""))
	}
	volumes, taken := sets.New[string](), sets.New[string]()
	for _, v := range spec.Volumes {
		volumes.Insert(v.Name)
	}
	for i := range spec.Containers {
		errs = append(errs, validateContainer(&spec.Containers[i], volumes, taken, path.Child("containers").Index(i))...)
	}
	for i := range spec.InitContainers {
		errs = append(errs, validateContainer(&spec.InitContainers[i], volumes, taken, path.Child("initContainers").Index(i))...)
	}
	return append(errs, oneOf(path.Child("restartPolicy"), spec.RestartPolicy,
		corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)...)
}

func validateContainer(c *corev1.Container, volumes, taken sets.Set[string], path *field.Path) field.ErrorList {
	var errs field.ErrorList
	switch {
	case c.Name == "":
		errs = append(errs, field.Required(path.Child("name"), ""))
	case taken.Has(c.Name):
		errs = append(errs, field.Duplicate(path.Child("name"), c.Name))
	default:
		errs = invalid(path.Child("name"), c.Name, utilvalidation.IsDNS1123Label(c.Name))
	}
	taken.Insert(c.Name)
	if c.Image == "" {
		errs = append(errs, field.Required(path.Child("image"), ""))
	}
	for i, port := range c.Ports {
		errs = append(errs, validatePort(path.Child("ports").Index(i).Child("containerPort"), port.ContainerPort)...)
	}
	for i, mount := range c.VolumeMounts {
		if !volumes.Has(mount.Name) {
			errs = append(errs, field.NotFound(path.Child("volumeMounts").Index(i).Child("name"), mount.Name))
		}
	}
	return errs
}

// validateTemplate checks that a workload's pods would be valid, and would be its own.
func validateTemplate(
	kind string, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, restartPolicies ...corev1.RestartPolicy,
) field.ErrorList {
	path := specPath.Child("template")
	var errs field.ErrorList
	if selector == nil {
		errs = append(errs, field.Required(specPath.Child("selector"), ""))
	} else {
		errs = metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, specPath.Child("selector"))
		if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
			errs = append(errs, field.Invalid(specPath.Child("selector"), selector, "empty selector is invalid for "+kind))
		}
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		errs = append(errs, field.Invalid(path.Child("metadata", "labels"), template.Labels, "`selector` does not match template `labels`"))
	}
	errs = append(errs, metavalidation.ValidateLabels(template.Labels, path.Child("labels"))...)
	errs = append(errs, validation.ValidateAnnotations(template.Annotations, path.Child("annotations"))...)
	errs = append(errs, validatePodSpec(&template.Spec, path.Child("spec"))...)
	if len(restartPolicies) > 0 {
		errs = append(errs, oneOf(path.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, restartPolicies...)...)
	}
	return errs
}

func validatePort(path *field.Path, port int32) field.ErrorList {
	return invalid(path, port, utilvalidation.IsValidPortNum(int(port)))
}

func invalid(path *field.Path, value any, messages []string) field.ErrorList {
	var errs field.ErrorList
	for _, message := range messages {
		errs = append(errs, field.Invalid(path, value, message))
	}
	return errs
}

func oneOf[S ~string](path *field.Path, value S, allowed ...S) field.ErrorList {
	if slices.Contains(allowed, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, allowed)}
}
