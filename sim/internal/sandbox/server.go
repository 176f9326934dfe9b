package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/images"
	"oplab/sim/internal/sandbox/sh"
)

// failingStart returns the script that a well-known server amounts to if it cannot start, or nil.
func failingStart(v *view, server *images.Server) []string {
	complaint := cmp.Or(missingSetting(server, v.container.Env), missingPermission(v, server))
	if complaint == "" {
		return nil
	}
	return []string{"sh", "-c", `printf '%s\n' "$0" >&2; exit 1`, complaint}
}

// missingSetting returns a server's complaint if it lacks a variable that it needs, or "".
// A volume might hold a database that needs no password, but no database in the lab has ever written to one.
func missingSetting(server *images.Server, env []string) string {
	isNeeded := func(variable string) bool {
		return slices.ContainsFunc(server.Needs, func(name string) bool { return strings.HasPrefix(variable, name) }) &&
			strings.Index(variable, "=") < len(variable)-1
	}
	if slices.ContainsFunc(env, isNeeded) {
		return ""
	}
	return server.Complaint
}

// missingPermission returns a server's complaint if its security context keeps it from its scratch folder, or "".
// The messages are those of nginx.
func missingPermission(v *view, server *images.Server) string {
	if server.Scratch == "" || hasOwnSettings(v.spec, server) {
		return ""
	}
	own, _ := securityOf(v)
	capabilities := ptr.Deref(own.Capabilities, corev1.Capabilities{})
	hasChown := func(names []corev1.Capability) bool {
		return slices.Contains(names, "ALL") || slices.Contains(names, "CHOWN")
	}
	lacksChown := hasChown(capabilities.Drop) && !hasChown(capabilities.Add) && !ptr.Deref(own.Privileged, false)
	const format = "%s: [emerg] mkdir() %q failed (%d: %v)"
	switch err := v.mayChange(server.Scratch, v.locate(server.Scratch)); {
	case errors.Is(err, sh.ErrPermission):
		return fmt.Sprintf(format, server.Command, server.Scratch, 13, err)
	case err != nil:
		return fmt.Sprintf(format, server.Command, server.Scratch, 30, err)
	case lacksChown && userOf(v).ID == 0:
		const format = "%s: [emerg] chown(%q, 101) failed (1: Operation not permitted)"
		return fmt.Sprintf(format, server.Command, server.Scratch)
	}
	return ""
}

// hasOwnSettings reports whether a container's spec may change what a well-known server listens on.
func hasOwnSettings(c *corev1.Container, server *images.Server) bool {
	changesSettings := func(mount corev1.VolumeMount) bool {
		return slices.ContainsFunc(server.Settings, func(folder string) bool {
			return isWithin(path.Clean(mount.MountPath), folder)
		})
	}
	setsPort := func(v corev1.EnvVar) bool { return strings.HasSuffix(v.Name, "PORT") }
	return len(c.Command)+len(c.Args) > 0 ||
		slices.ContainsFunc(c.VolumeMounts, changesSettings) || slices.ContainsFunc(c.Env, setsPort)
}
