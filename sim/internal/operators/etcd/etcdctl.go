package etcd

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// etcdctl runs a command in a member's pod. It knows the subcommands put, get, del and member list.
func etcdctl(c *loop.Context, args []string) (string, error) {
	if len(args) == 3 && path.Base(args[0]) == "sh" && args[1] == "-c" && !strings.ContainsAny(args[2], `"'$;|&\`) {
		args = strings.Fields(args[2])
	}
	for len(args) > 0 && (args[0] == "env" || args[0] == "ETCDCTL_API=3") {
		args = args[1:]
	}
	if len(args) < 2 || path.Base(args[0]) != "etcdctl" {
		return "", loop.ErrNoCommand
	}
	me := c.Pod()
	key := dataKey(me.Namespace, object.Get[corev1.Pod](c.Network(), me.Namespace, me.Name).Labels[labelCluster])
	d := load[data](c, key)
	if !slices.Contains(d.Members, me.Name) || !d.hasQuorum(c.Network(), me.Namespace) {
		return "", errors.New("Error:  context deadline exceeded") //nolint:staticcheck // These are etcdctl's words.
	}
	revision := d.Revision
	output, err := d.run(args[1:])
	if d.Revision != revision {
		err = save(c, key, d)
	}
	return output, err
}

func (d *data) run(args []string) (output string, err error) {
	flags := map[string]bool{}
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		flags[arg] = slices.Contains([]string{"--prefix", "--keys-only", "--print-value-only"}, arg)
		return flags[arg]
	})
	matching := func() []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(d.Keys)), func(key string) bool {
			return key != args[1] && (!flags["--prefix"] || !strings.HasPrefix(key, args[1]))
		})
	}
	switch {
	case slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }):
		// The lab knows no other flags.
	case len(args) == 3 && args[0] == "put":
		if d.Keys == nil {
			d.Keys = map[string]string{}
		}
		d.Keys[args[1]] = args[2]
		d.Revision++
		return "OK\n", nil
	case len(args) == 2 && args[0] == "get":
		for _, key := range matching() {
			if !flags["--print-value-only"] {
				output += key + "\n"
			}
			if !flags["--keys-only"] {
				output += d.Keys[key]
			}
			output += "\n"
		}
		return output, nil
	case len(args) == 2 && args[0] == "del":
		gone := matching()
		maps.DeleteFunc(d.Keys, func(key, _ string) bool { return slices.Contains(gone, key) })
		d.Revision += int64(min(1, len(gone)))
		return fmt.Sprintln(len(gone)), nil
	case slices.Equal(args, []string{"member", "list"}):
		for _, name := range d.Members {
			output += fmt.Sprintf("%x, started, %s, http://%[2]s:2380, http://%[2]s:2379\n", name[len(name)-8:], name)
		}
		return output, nil
	}
	return "", errors.New("that is not simulated: the lab's etcdctl has put KEY VALUE, get KEY, del KEY and member " +
		"list, with --prefix, --keys-only and --print-value-only")
}
