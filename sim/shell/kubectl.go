package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/kubectl/pkg/cmd/annotate"
	"k8s.io/kubectl/pkg/cmd/apiresources"
	"k8s.io/kubectl/pkg/cmd/apply"
	"k8s.io/kubectl/pkg/cmd/create"
	"k8s.io/kubectl/pkg/cmd/drain"
	"k8s.io/kubectl/pkg/cmd/explain"
	"k8s.io/kubectl/pkg/cmd/expose"
	"k8s.io/kubectl/pkg/cmd/get"
	"k8s.io/kubectl/pkg/cmd/label"
	"k8s.io/kubectl/pkg/cmd/logs"
	"k8s.io/kubectl/pkg/cmd/patch"
	"k8s.io/kubectl/pkg/cmd/run"
	"k8s.io/kubectl/pkg/cmd/scale"
	"k8s.io/kubectl/pkg/cmd/set"
	"k8s.io/kubectl/pkg/cmd/taint"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"mvdan.cc/sh/v3/interp"

	"oplab/internal/words"
)

// subcommands builds one kubectl command at a time: the whole tree costs milliseconds and leaks memory.
var subcommands = map[string]func(*client) *cobra.Command{
	"annotate":      func(k *client) *cobra.Command { return annotate.NewCmdAnnotate("kubectl", k.factory, k.streams) },
	"api-resources": func(k *client) *cobra.Command { return apiresources.NewCmdAPIResources(k, k.streams) },
	"api-versions":  func(k *client) *cobra.Command { return apiresources.NewCmdAPIVersions(k, k.streams) },
	"apply":         applyCommand,
	"cordon":        upstream(drain.NewCmdCordon),
	"create":        upstream(create.NewCmdCreate),
	"delete":        deleteCommand,
	"drain":         drainCommand,
	"explain":       func(k *client) *cobra.Command { return explain.NewCmdExplain("kubectl", k.factory, k.streams) },
	"expose":        upstream(expose.NewCmdExposeService),
	"get":           func(k *client) *cobra.Command { return get.NewCmdGet("kubectl", k.factory, k.streams) },
	"label":         upstream(label.NewCmdLabel),
	"logs":          upstream(logs.NewCmdLogs),
	"patch":         upstream(patch.NewCmdPatch),
	"rollout":       rolloutCommand,
	"run":           upstream(run.NewCmdRun),
	"scale":         upstream(scale.NewCmdScale),
	"set":           upstream(set.NewCmdSet),
	"taint":         upstream(taint.NewCmdTaint),
	"uncordon":      upstream(drain.NewCmdUncordon),
	"wait":          waitCommand,
}

func upstream(build func(cmdutil.Factory, genericiooptions.IOStreams) *cobra.Command) func(*client) *cobra.Command {
	return func(k *client) *cobra.Command { return build(k.factory, k.streams) }
}

func applyCommand(k *client) *cobra.Command {
	cmd := apply.NewCmdApply("kubectl", k.factory, k.streams)
	cmd.ResetCommands()
	// The compiled-in types give the same patch as OpenAPI would, some twenty times as fast.
	cmdutil.CheckErr(cmd.Flags().Set("openapi-patch", "false"))
	return cmd
}

// unavailableFlags would read the host's files, open an editor, or never return.
var unavailableFlags = []string{
	"attach", "cert", "edit", "follow", "from-env-file", "from-file", "key", "kustomize", "patch-file",
	"rm", "stdin", "template", "tty", "watch", "watch-only",
}

// exit is how kubectl's fatal errors leave a command, in place of os.Exit.
type exit struct {
	message string
	status  int
}

var catchExits = sync.OnceFunc(func() {
	cmdutil.BehaviorOnFatal(func(message string, status int) { panic(exit{message, status}) })
})

func kubectl(ctx context.Context, c call) (err error) {
	catchExits()
	k := newClient(c)
	defer k.manifests.close()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case exit:
			if ctx.Err() != nil {
				err = ctx.Err()
				return
			}
			if cause.message != "" {
				_, _ = fmt.Fprintln(k.streams.ErrOut, strings.TrimSuffix(cause.message, "\n"))
			}
			err = interp.ExitStatus(cause.status)
		default:
			err = c.fail(1, "oplab: kubectl failed inside the lab: %v", cause)
		}
	}()

	root := &cobra.Command{Use: "kubectl", SilenceErrors: true, SilenceUsage: true, PersistentPreRunE: k.prepare}
	root.PersistentFlags().StringVarP(&k.namespace, "namespace", "n", "", "The namespace to work in")
	root.PersistentFlags().StringVar(&k.as.UserName, "as", "", "The user to act as")
	root.PersistentFlags().StringArrayVar(&k.as.Groups, "as-group", nil, "A group to act as")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help' for usage.", err, cmd.CommandPath()) //nolint:revive,staticcheck // These are kubectl's words.
	})
	build := subcommands[subcommandIn(c.args)]
	if build == nil {
		return c.fail(1, "error: kubectl %s is not available here. Use %s.", subcommandIn(c.args), words.Or(slices.Sorted(maps.Keys(subcommands))))
	}
	root.AddCommand(build(k))
	root.SetArgs(c.args)
	root.SetOut(k.streams.Out)
	root.SetErr(k.streams.ErrOut)
	cmdutil.CheckErr(root.ExecuteContext(ctx))
	return nil
}

// subcommandIn returns the first argument that is neither a global flag nor its value.
func subcommandIn(args []string) string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-n", "--namespace", "--as", "--as-group"}, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

// prepare runs between parsing the flags and running the command.
func (k *client) prepare(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch {
		case slices.Contains(unavailableFlags, flag.Name), flag.Name == "output" && strings.Contains(flag.Value.String(), "-file"):
			err = errors.Join(err, fmt.Errorf("--%s is not available here", flag.Name))
		case flag.Name == "filename":
			err = errors.Join(err, k.manifests.redirect(flag.Value.(pflag.SliceValue)))
		}
	})
	return err
}
