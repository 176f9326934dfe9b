package validate

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

var sysctlName = regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)

func podSecurity(f Field, context *corev1.PodSecurityContext, hostNetwork bool) {
	f.child("fsGroup").unixID(context.FSGroup)
	f.child("runAsUser").unixID(context.RunAsUser)
	f.child("runAsGroup").unixID(context.RunAsGroup)
	for i, group := range context.SupplementalGroups {
		f.child("supplementalGroups").index(i).unixID(&group)
	}
	names := sets.New[string]()
	for i, sysctl := range context.Sysctls {
		at := f.child("sysctls").index(i).child("name")
		if at.need(sysctl.Name != "") && unique(at, names, sysctl.Name) {
			at.invalidIf(len(sysctl.Name) > 253 || !sysctlName.MatchString(sysctl.Name), sysctl.Name,
				"must have at most 253 characters and match regex "+sysctlName.String())
		}
		at.invalidIf(hostNetwork && strings.HasPrefix(sysctl.Name, "net."), sysctl.Name,
			"may not be specified when 'hostNetwork' is true")
	}
	nilOrOneOf(f.child("fsGroupChangePolicy"), context.FSGroupChangePolicy, corev1.FSGroupChangeAlways,
		corev1.FSGroupChangeOnRootMismatch)
	seccomp(f.child("seccompProfile"), context.SeccompProfile)
	appArmor(f.child("appArmorProfile"), context.AppArmorProfile)
	nilOrOneOf(f.child("supplementalGroupsPolicy"), context.SupplementalGroupsPolicy, "Merge", "Strict")
}

func containerSecurity(f Field, context *corev1.SecurityContext) {
	f.child("runAsUser").unixID(context.RunAsUser)
	f.child("runAsGroup").unixID(context.RunAsGroup)
	seccomp(f.child("seccompProfile"), context.SeccompProfile)
	if ptr.Deref(context.Privileged, false) && !ptr.Deref(context.AllowPrivilegeEscalation, true) {
		f.invalid(unversioned(context), "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
	}
	appArmor(f.child("appArmorProfile"), context.AppArmorProfile)
}

func appArmor(f Field, profile *corev1.AppArmorProfile) {
	switch name := f.child("localhostProfile"); {
	case profile == nil:
	case !f.child("type").need(profile.Type != "", "type is required when appArmorProfile is set"):
	case !oneOf(f.child("type"), profile.Type, "Localhost", "RuntimeDefault", "Unconfined"):
	case profile.Type == corev1.AppArmorProfileTypeLocalhost:
		name.need(ptr.Deref(profile.LocalhostProfile, "") != "", "must be set when AppArmor type is Localhost")
	case profile.LocalhostProfile != nil:
		name.invalid(*profile.LocalhostProfile, "can only be set when AppArmor type is Localhost")
	}
}

func seccomp(f Field, profile *corev1.SeccompProfile) {
	if profile == nil {
		return
	}
	if f.child("type").need(profile.Type != "", "type is required when seccompProfile is set") {
		oneOf(f.child("type"), profile.Type, corev1.SeccompProfileTypeLocalhost,
			corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeUnconfined)
	}
	if at := f.child("localhostProfile"); profile.Type != corev1.SeccompProfileTypeLocalhost {
		at.invalidIf(profile.LocalhostProfile != nil, unversioned(profile),
			"can only be set when seccomp type is Localhost")
	} else if at.need(profile.LocalhostProfile != nil, "must be set when seccomp type is Localhost") {
		at.descendingPath(*profile.LocalhostProfile)
	}
}
