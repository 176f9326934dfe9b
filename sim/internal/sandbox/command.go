package sandbox

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/images"
	"oplab/sim/internal/sandbox/sh"
)

// Unsupported names the first thing in a container's command and arguments that the lab cannot run. It returns ""
// if the lab can run all of them, or if there are none. It does not know the programs of the catalog's operators.
func Unsupported(c *corev1.Container) string {
	args, known := commandLine(c, func(text string) string { return expandUnknown(text, c.Env) })
	switch {
	case len(c.Command)+len(c.Args) == 0:
		return ""
	case images.PullError(c.Image) != "": // The container never starts.
		return ""
	case !known:
		return "the image " + c.Image
	case startError(c.Image, args[0]) != "": // The container fails, as it really would.
		return ""
	}
	return sh.Unsupported(args)
}

// UnsupportedCommand is like [Unsupported], for the command of an exec probe or hook.
func UnsupportedCommand(command []string) string {
	if len(command) == 0 {
		return ""
	}
	return sh.Unsupported(command)
}

// commandLine returns what a container runs. It reports false if that depends on a program in the image.
func commandLine(c *corev1.Container, expand func(string) string) (args []string, known bool) {
	for _, arg := range slices.Concat(c.Command, c.Args) {
		args = append(args, expand(arg))
	}
	image := images.Inspect(c.Image)
	switch {
	case len(c.Command) > 0:
		return args, true
	case len(args) == 0:
		return []string{"sh"}, image.Known && image.Server == nil
	case image.Server != nil: // The entry point of an official server runs any command that is not a flag.
		return args, !strings.HasPrefix(args[0], "-")
	}
	return args, image.Known || sh.IsShell(args[0])
}

// startError returns runc's message if an image certainly does not have a command, and "" otherwise.
func startError(image, command string) string {
	// A whole command line in one string is a common mistake.
	if !images.Inspect(image).Lacks(command) && !strings.Contains(command, " ") {
		return ""
	}
	cause := "executable file not found in $PATH"
	if strings.Contains(command, "/") {
		cause = "stat " + command + ": no such file or directory"
	}
	return fmt.Sprintf("unable to start container process: exec: %q: %s", command, cause)
}

// MaxExpandedBytes limits a text in which variables have been replaced. The rest of the text is cut off.
const MaxExpandedBytes = 32 << 10

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// Expand replaces each $(NAME) whose variable exists, and turns $$ into $. Kubernetes does that in a container's
// command, arguments and variables.
func Expand(text string, lookUp func(name string) (string, bool)) string {
	room := MaxExpandedBytes
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		value, found := lookUp(match[len("$(") : len(match)-1])
		if !found {
			return match
		}
		value = value[:min(len(value), room)]
		room -= len(value)
		return value
	})
}

// LookUp returns the last value of a variable in a list of NAME=VALUE.
func LookUp(env []string, name string) (string, bool) {
	for _, variable := range slices.Backward(env) {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value, true
		}
	}
	return "", false
}

var capitals = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// expandUnknown is [Expand] for a container that has not started. A name in capitals may come from envFrom or from
// a Service, so it counts as a variable. A value that is not known yet is assumed to be a harmless word.
func expandUnknown(text string, env []corev1.EnvVar) string {
	return Expand(text, func(name string) (string, bool) {
		i := slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == name })
		if i >= 0 && env[i].ValueFrom == nil && !strings.Contains(env[i].Value, "$(") {
			return env[i].Value, true
		}
		return "true", i >= 0 || capitals.MatchString(name)
	})
}
