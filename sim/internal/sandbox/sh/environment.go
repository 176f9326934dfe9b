package sh

import (
	"fmt"
	"slices"
	"strings"
)

func export(r *runner, args []string) int {
	for _, arg := range args[1:] {
		name, value, assigns := strings.Cut(arg, "=")
		if assigns {
			r.set(name, value)
		}
		r.export(name)
	}
	return 0
}

func env(r *runner, args []string) int {
	inner := r.child()
	for args = args[1:]; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		export(inner, []string{"export", args[0]})
	}
	if len(args) > 0 {
		return inner.command(args)
	}
	if !r.system.Bare() {
		r.system.Note("the lab does not know the variables that the image sets, so this list lacks them.")
	}
	for _, name := range inner.environment() {
		if value, isSet := inner.get(name); isSet {
			r.print(name + "=" + value + "\n")
		}
	}
	return 0
}

func printenv(r *runner, args []string) (status int) {
	_, names := parseFlags(args, "")
	if len(names) == 0 {
		return env(r, args)
	}
	for _, name := range names {
		if value, isSet := r.get(name); isSet && slices.Contains(r.environment(), name) {
			r.print(value + "\n")
		} else {
			status = 1
		}
	}
	return status
}

func hostname(r *runner, args []string) int {
	parseFlags(args, "s")
	name, _ := r.get("HOSTNAME")
	r.print(name + "\n")
	return 0
}

// id prints what BusyBox prints. It needs an image's users for the name of any ID but an ordinary user's, or root's.
func id(r *runner, args []string) int {
	const firstOrdinary, nobody = 1000, 65533
	options, operands := parseFlags(args, "u")
	user := r.system.User()
	if options.has("u") && len(operands) == 0 && (user.ID != 0 || r.system.Bare()) {
		r.print(fmt.Sprintln(user.ID))
		return 0
	}
	describe := func(n int64) string {
		if n == 0 {
			return "0(root)"
		}
		if n < firstOrdinary || n >= nobody {
			abandon("id for the ID %d", n)
		}
		return fmt.Sprint(n)
	}
	if len(args) > 1 || user.ID == 0 || !r.system.Bare() || !r.system.BusyBox() {
		abandon("id for a user that the image defines")
	}
	var groups []string
	for _, group := range user.Groups {
		groups = append(groups, describe(group))
	}
	const format = "uid=%s gid=%s groups=%s\n"
	r.print(fmt.Sprintf(format, describe(user.ID), describe(user.Group), strings.Join(groups, ",")))
	return 0
}
