// Package helm runs Helm's own actions over a [command.Call].
//
// Helm's own command line uses the host's files and the network throughout, so this package
// defines its own commands. They take the common flags and print what Helm prints.
// Where an action itself uses the disk or the network, a subpackage takes its place: chartfs loads and packs charts,
// repository downloads them, dependency fills a chart's charts folder, and lint has the rules of helm lint.
package helm

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"

	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/connect"
	"oplab/sim/shell/internal/helm/repository"
)

func init() { kube.ManagedFieldsManager = "helm" }

// helm is one run of the command.
type helm struct {
	*command.Call
	*connect.Connection
	ctx context.Context
	// config is filled in once the flags have been read.
	config       *action.Configuration
	repositories repository.Client
	debug        bool
}

// Run is the helm command.
func Run(ctx context.Context, c *command.Call) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			status = c.Fail(1, "oplab: helm failed inside the lab: %v", cause)
		}
	}()
	root := newHelm(ctx, c).root()
	root.SetArgs(append([]string{}, c.Args...)) // Given nil, cobra would read os.Args.
	if root.ExecuteContext(ctx) != nil {
		return 1
	}
	return 0
}

func newHelm(ctx context.Context, c *command.Call) *helm {
	h := &helm{Call: c, Connection: connect.New(c, "Helm"), ctx: ctx}
	h.repositories = repository.Client{Files: c.Files, Fetch: c.Fetch, Progress: c.Stdout}
	h.config = action.NewConfiguration(action.ConfigurationSetLogger(slog.NewTextHandler(c.Stderr, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return attr
		},
	})))
	h.config.CustomTemplateFuncs = clockFuncs(c.Clock)
	return h
}

func (h *helm) root() *cobra.Command {
	root := &cobra.Command{
		Use:               "helm",
		Long:              "Helm installs charts in the lab's cluster, from a repository or from your files.",
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(*cobra.Command, []string) error { return h.useNamespace(h.CurrentNamespace()) },
	}
	root.SetOut(h.Stdout)
	root.SetErr(h.Stderr)
	flags := root.PersistentFlags()
	flags.StringVarP(&h.Namespace, "namespace", "n", h.Env["HELM_NAMESPACE"], "the namespace to work in")
	flags.StringVar(&h.Context, "kube-context", "", "the kubeconfig context to use")
	flags.StringVar(&h.Kubeconfig, "kubeconfig", "", "the kubeconfig file to use")
	flags.StringVar(&h.Token, "kube-token", "", "the bearer token to use")
	flags.StringVar(&h.As.UserName, "kube-as-user", "", "the user to act as")
	flags.StringArrayVar(&h.As.Groups, "kube-as-group", nil, "a group to act as")
	flags.BoolVar(&h.debug, "debug", false, "also print the values and manifests, even ones that are not valid")
	root.AddCommand(
		installCommand(h), upgradeCommand(h), templateCommand(h), rollbackCommand(h), uninstallCommand(h),
		statusCommand(h), listCommand(h), historyCommand(h), getCommand(h),
		showCommand(h), repoCommand(h), searchCommand(h), h.versionCommand(),
		createCommand(h), lintCommand(h), packageCommand(h), pullCommand(h), dependencyCommand(h), testCommand(h),
	)
	addAbsent(root)
	root.SetFlagErrorFunc(explainFlag)
	return root
}

// group returns a command that only holds subcommands. Unlike cobra's default, it fails on an unknown subcommand.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(commands...)
	return cmd
}

// useNamespace makes Helm store releases in a namespace's Secrets. An empty name reads the releases of all namespaces.
func (h *helm) useNamespace(namespace string) error {
	client := kube.New(h)
	client.Factory = h.Factory()
	client.SetLogger(h.config.Logger().Handler())
	api, err := client.Factory.KubernetesClientSet()
	if err != nil {
		return fmt.Errorf("kubernetes cluster unreachable: %w", err)
	}
	h.config.RESTClientGetter = h
	h.config.KubeClient = waitingClient{sequentialClient{client}, h}
	h.config.Releases = storage.Init(stampingDriver{driver.NewSecrets(api.CoreV1().Secrets(namespace)), h})
	h.config.SetHookOutputFunc(func(_, _, _ string) io.Writer { return h.Stderr })
	return nil
}

func (h *helm) versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "print the version of Helm's library", Args: cobra.NoArgs}
	short := cmd.Flags().Bool("short", false, "print the version number alone")
	cmd.Run = func(*cobra.Command, []string) {
		if version := common.DefaultCapabilities.HelmVersion; *short {
			h.printLine("%s", version.Version)
		} else {
			h.printLine("%#v", version)
		}
	}
	return cmd
}

func (h *helm) printLine(format string, args ...any) {
	_, _ = fmt.Fprintf(h.Stdout, format+"\n", args...)
}
