package kubectl

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/kubectl/pkg/cmd/annotate"
	"k8s.io/kubectl/pkg/cmd/apiresources"
	"k8s.io/kubectl/pkg/cmd/apply"
	"k8s.io/kubectl/pkg/cmd/auth"
	"k8s.io/kubectl/pkg/cmd/autoscale"
	"k8s.io/kubectl/pkg/cmd/clusterinfo"
	"k8s.io/kubectl/pkg/cmd/drain"
	"k8s.io/kubectl/pkg/cmd/explain"
	"k8s.io/kubectl/pkg/cmd/expose"
	"k8s.io/kubectl/pkg/cmd/get"
	"k8s.io/kubectl/pkg/cmd/label"
	"k8s.io/kubectl/pkg/cmd/options"
	"k8s.io/kubectl/pkg/cmd/patch"
	"k8s.io/kubectl/pkg/cmd/run"
	"k8s.io/kubectl/pkg/cmd/set"
	"k8s.io/kubectl/pkg/cmd/taint"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/util/templates"
)

type subcommand struct {
	name, group string
	build       func(*client) *cobra.Command
}

// The headings of kubectl's help. A command with no heading goes under "Other Commands".
const (
	beginner     = "Basic Commands (Beginner):"
	intermediate = "Basic Commands (Intermediate):"
	deploy       = "Deploy Commands:"
	management   = "Cluster Management Commands:"
	debugging    = "Troubleshooting and Debugging Commands:"
	advanced     = "Advanced Commands:"
	settings     = "Settings Commands:"
)

var subcommands = []subcommand{
	{"create", beginner, createCommand},
	{"expose", beginner, upstream(expose.NewCmdExposeService)},
	{"run", beginner, upstream(run.NewCmdRun)},
	{"set", beginner, upstream(set.NewCmdSet)},
	{"explain", intermediate, named(explain.NewCmdExplain)},
	{"get", intermediate, named(get.NewCmdGet)},
	{"edit", intermediate, editCommand},
	{"delete", intermediate, deleteCommand},
	{"rollout", deploy, rolloutCommand},
	{"scale", deploy, scaleCommand},
	{"autoscale", deploy, upstream(autoscale.NewCmdAutoscale)},
	{"certificate", management, certificateCommand},
	{"cluster-info", management, func(k *client) *cobra.Command {
		return clusterinfo.NewCmdClusterInfo(k.factory, k.streams)
	}},
	{"cordon", management, upstream(drain.NewCmdCordon)},
	{"uncordon", management, upstream(drain.NewCmdUncordon)},
	{"drain", management, drainCommand},
	{"taint", management, upstream(taint.NewCmdTaint)},
	{"describe", debugging, describeCommand},
	{"logs", debugging, logsCommand},
	{"exec", debugging, execCommand},
	{"auth", debugging, authCommand},
	{"events", debugging, eventsCommand},
	{"diff", advanced, diffCommand},
	{"apply", advanced, applyCommand},
	{"patch", advanced, upstream(patch.NewCmdPatch)},
	{"replace", advanced, replaceCommand},
	{"wait", advanced, waitCommand},
	{"kustomize", advanced, kustomizeCommand},
	{"label", settings, upstream(label.NewCmdLabel)},
	{"annotate", settings, named(annotate.NewCmdAnnotate)},
	{"completion", settings, completionCommand},
	{"api-resources", "", func(k *client) *cobra.Command { return apiresources.NewCmdAPIResources(k, k.streams) }},
	{"api-versions", "", func(k *client) *cobra.Command { return apiresources.NewCmdAPIVersions(k, k.streams) }},
	{"config", "", configCommand},
	{"version", "", versionCommand},
	{"options", "", func(k *client) *cobra.Command { return options.NewCmdOptions(k.streams.Out) }},
}

const noContainers = "no container really runs, so read a pod with kubectl logs or kubectl describe"

// absent holds the reason that each of kubectl's other commands is not available, and what to use instead.
var absent = map[string]string{
	"attach":       noContainers,
	"cp":           "put the file in a ConfigMap, and mount that",
	"debug":        noContainers,
	"port-forward": "there is no network; kubectl get endpointslices shows where a Service leads",
	"proxy":        "use kubectl get --raw PATH",
	"top":          "there are no metrics; kubectl describe node shows what the pods request",
	"plugin":       "there are no plugins; help lists the commands",
	"krew":         "there are no plugins; help lists the commands",
	"kuberc":       "use the shell's aliases",
	"alpha":        "kubectl --help lists the commands",
}

// upstream uses one of kubectl's own constructors unchanged.
func upstream(build func(cmdutil.Factory, genericiooptions.IOStreams) *cobra.Command) func(*client) *cobra.Command {
	return func(k *client) *cobra.Command { return build(k.factory, k.streams) }
}

// named is like upstream, for a constructor that also takes the name of the parent command.
func named(
	build func(string, cmdutil.Factory, genericiooptions.IOStreams) *cobra.Command,
) func(*client) *cobra.Command {
	return func(k *client) *cobra.Command { return build("kubectl", k.factory, k.streams) }
}

// root returns the kubectl command. If args name a subcommand, it builds only that subcommand,
// because building the whole tree takes milliseconds and leaks memory.
func (k *client) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:               "kubectl",
		Long:              "kubectl talks to the lab's cluster, as it would to a real one.",
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRunE: k.prepare,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetGlobalNormalizationFunc(cliflag.WordSepNormalizeFunc)
	root.SetIn(k.streams.In)
	root.SetOut(k.streams.Out)
	root.SetErr(k.streams.ErrOut)
	k.addGlobalFlags(root.PersistentFlags())
	for _, sub := range subcommands {
		root.AddCommand(&cobra.Command{Use: sub.name})
	}
	wanted, _, _ := root.Find(args) // With no match, it returns the root.
	root.ResetCommands()

	var groups templates.CommandGroups
	for _, sub := range subcommands {
		if wanted != root && wanted.Name() != sub.name {
			continue
		}
		cmd := sub.build(k)
		root.AddCommand(cmd)
		if sub.group == "" {
			continue
		}
		if !slices.ContainsFunc(groups, func(g templates.CommandGroup) bool { return g.Message == sub.group }) {
			groups = append(groups, templates.CommandGroup{Message: sub.group})
		}
		groups[len(groups)-1].Commands = append(groups[len(groups)-1].Commands, cmd)
	}
	for name, reason := range absent {
		cmd := &cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, Run: func(*cobra.Command, []string) {}}
		cmd.PersistentPreRunE = func(*cobra.Command, []string) error {
			return fmt.Errorf("kubectl %s is not available in this lab: %s", name, reason)
		}
		root.AddCommand(cmd)
	}
	if wanted.Name() == "get" {
		// An error message of get suggests kubectl explain, but only if that command exists.
		root.AddCommand(&cobra.Command{Use: "explain"})
	}
	templates.ActsAsRootCommand(root, []string{"options"}, groups...)
	return root
}

func applyCommand(k *client) *cobra.Command {
	cmd := apply.NewCmdApply("kubectl", k.factory, k.streams)
	// The compiled-in types give the same patch as OpenAPI would, some twenty times as fast.
	cmdutil.CheckErr(cmd.Flags().Set("openapi-patch", "false"))
	return waitInDeletions(k, cmd)
}

// authCommand replaces can-i with a version that returns its status. Upstream's can-i exits the process.
func authCommand(k *client) *cobra.Command {
	cmd := auth.NewCmdAuth(k.factory, k.streams)
	replace(cmd, "can-i", func(canI *cobra.Command) *cobra.Command {
		return withRun(canI, func(cmd *cobra.Command, args []string) error {
			o := &auth.CanIOptions{
				IOStreams:     k.streams,
				AllNamespaces: cmdutil.GetFlagBool(cmd, "all-namespaces"),
				Quiet:         cmdutil.GetFlagBool(cmd, "quiet"),
				Subresource:   cmdutil.GetFlagString(cmd, "subresource"),
				List:          cmdutil.GetFlagBool(cmd, "list"),
				NoHeaders:     cmdutil.GetFlagBool(cmd, "no-headers"),
			}
			cmdutil.CheckErr(o.Complete(k.factory, args))
			cmdutil.CheckErr(o.Validate())
			if o.List {
				return o.RunAccessList()
			}
			allowed, err := o.RunAccessCheck()
			if err == nil && !allowed {
				return cmdutil.ErrExit
			}
			return err
		})
	})
	return cmd
}

// completionCommand lets the usual first line of an exam, source <(kubectl completion bash), work.
func completionCommand(k *client) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Not needed here: Tab already completes",
		Args:  cobra.ExactArgs(1),
		Run: func(*cobra.Command, []string) {
			k.printLine("# Tab already completes kubectl in the lab's terminal.")
		},
	}
}
