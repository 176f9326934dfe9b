package kubectl

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
)

// A command runs only if it is listed here, and only with the flags that are listed with it or that are in adapted.
//
//go:embed flags.txt
var flagList string

// harmless maps each command to the flags that upstream may see as they were typed.
var harmless = sync.OnceValue(func() map[string][]string {
	commands := map[string][]string{}
	for line := range strings.Lines(flagList) {
		if name, flags, found := strings.Cut(line, ":"); found && !strings.HasPrefix(line, "#") {
			commands[name] = strings.Fields(flags)
		}
	}
	return commands
})

// adapted holds the flags that can name a file. Each function reads that file from the learner's
// files, and changes the flags so that upstream is given no file name.
var adapted = map[string]func(*client, *cobra.Command) error{
	"filename":      adaptFilenames,
	"kustomize":     adaptFilenames,
	"output":        adaptOutput,
	"template":      adaptOutput,
	"from-file":     adaptFromFile,
	"from-env-file": adaptFromEnvFile,
	"patch-file":    adaptPatchFile,
}

const oneCluster = "there is one cluster, which takes a token; to be another user, use --as or --token"

const notNeeded = "leave it out"

// refused holds the reason that a flag is not available. A flag that is in no list is refused too, with no reason.
var refused = map[string]string{
	"attach":           noContainers,
	"stdin":            noContainers,
	"tty":              noContainers,
	"rm":               noContainers,
	"leave-stdin-open": noContainers,
	"detach-keys":      noContainers,

	"server":                   oneCluster,
	"cluster":                  oneCluster,
	"certificate-authority":    oneCluster,
	"client-certificate":       oneCluster,
	"client-key":               oneCluster,
	"embed-certs":              oneCluster,
	"flatten":                  oneCluster,
	"insecure-skip-tls-verify": oneCluster,
	"tls-server-name":          oneCluster,
	"username":                 oneCluster,
	"password":                 oneCluster,

	"edit":                         "write the object to a file, and edit that",
	"record":                       "set the kubernetes.io/change-cause annotation instead",
	"windows-line-endings":         notNeeded,
	"prune":                        "preview it with apply --prune --dry-run=server",
	"prune-allowlist":              "preview it with apply --prune --dry-run=server",
	"save-config":                  "use apply",
	"skip-wait-for-delete-timeout": "give a --timeout",
	"cache-dir":                    "nothing is cached, so leave it out",
	"warnings-as-errors":           "look for the warnings with 2>&1 | grep Warning",
	"as-user-extra":                "use --as, --as-group and --as-uid",
	"vmodule":                      "use -v",
	"match-server-version":         notNeeded,
	"disable-compression":          notNeeded,
	"log-flush-frequency":          notNeeded,
	"enable-helm":                  "write the chart to a file with helm template, and list that file under resources",
	"enable-alpha-plugins":         "use kustomize's built-in generators and transformers",
	"kuberc":                       "use the shell's aliases",
	"profile":                      notNeeded,
	"profile-output":               notNeeded,
}

// globalFlags are the harmless flags that every command takes.
var globalFlags = []string{
	"as", "as-group", "as-uid", "context", "help", "kubeconfig", "namespace", "request-timeout", "token", "user", "v",
}

// refusedGlobalFlags are defined only so that the learner gets the reason from refused, and not "unknown flag".
var refusedGlobalFlags = []string{
	"cluster", "certificate-authority", "client-certificate", "client-key", "tls-server-name", "username", "password",
	"cache-dir", "kuberc", "profile", "profile-output", "insecure-skip-tls-verify",
	"warnings-as-errors", "as-user-extra", "vmodule", "match-server-version", "disable-compression",
	"log-flush-frequency",
}

func (k *client) addGlobalFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&k.Namespace, "namespace", "n", "", "The namespace to work in")
	flags.StringVar(&k.Context, "context", "", "The kubeconfig context to use")
	flags.StringVar(&k.Kubeconfig, "kubeconfig", "", "The kubeconfig file to use")
	flags.StringVar(&k.User, "user", "", "The kubeconfig user to use")
	flags.StringVar(&k.Token, "token", "", "A bearer token to send")
	flags.StringVar(&k.As.UserName, "as", "", "The user or service account to act as")
	flags.StringArrayVar(&k.As.Groups, "as-group", nil, "A group to act as")
	flags.StringVar(&k.As.UID, "as-uid", "", "The UID to act as")
	flags.String("request-timeout", "0", "How long to follow a watch or a log; zero means no limit")
	flags.IntVarP(&k.verbosity, "v", "v", 0, "6 shows each request, 7 its headers, and 8 the bodies")
	flags.StringP("server", "s", "", "")
	_ = flags.MarkHidden("server")
	for _, name := range refusedGlobalFlags {
		flags.AddFlag(&pflag.Flag{Name: name, Hidden: true, NoOptDefVal: "given", Value: flags.Lookup("server").Value})
	}
}

// isHarmless reports whether upstream may see a flag of a command as it was typed.
func isHarmless(cmd *cobra.Command, flag string) bool {
	return slices.Contains(harmless()[pathOf(cmd)], flag) || slices.Contains(globalFlags, flag)
}

func pathOf(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "kubectl ") }

// prepare refuses or adapts the flags. It runs after they are parsed, and before the command runs.
func (k *client) prepare(cmd *cobra.Command, _ []string) (err error) {
	if _, listed := harmless()[pathOf(cmd)]; !listed {
		return fmt.Errorf("%s is not available in this lab: use kubectl get and kubectl edit", cmd.CommandPath())
	}
	toAdapt := map[string]bool{}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch {
		case isHarmless(cmd, flag.Name):
		case pathOf(cmd) == "kustomize" && flag.Name == "output": // It names a file of the learner's, and no format.
		case adapted[flag.Name] != nil:
			toAdapt[flag.Name] = true
		default:
			message := "--" + flag.Name + " is not available in this lab"
			if reason := refused[flag.Name]; reason != "" {
				message += ": " + reason
			}
			err = errors.Join(err, errors.New(message))
		}
	})
	if toAdapt["from-env-file"] && (toAdapt["from-file"] || cmd.Flags().Changed("from-literal")) {
		return errors.New("from-env-file cannot be combined with from-file or from-literal")
	}
	// These pairs are adapted together.
	if toAdapt["filename"] {
		delete(toAdapt, "kustomize")
	}
	if toAdapt["output"] {
		delete(toAdapt, "template")
	}
	for _, name := range slices.Sorted(maps.Keys(toAdapt)) {
		if err == nil {
			err = adapted[name](k, cmd)
		}
	}
	if pathOf(cmd) == "diff" {
		cmdutil.CheckDiffErr(err) // This exits with 2, because for diff, status 1 means that there are differences.
	}
	if err != nil {
		return err
	}
	showRequests(k)
	return limitStreams(k, cmd.Flag("request-timeout").Value.String())
}
