package helm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	noUploads    = "the lab's repositories cannot be written to, so install the chart from its folder or .tgz file"
	noLogin      = "the lab's repositories need no login and no certificates, so leave it out"
	noSignatures = "the lab has no PGP keys and its charts are not signed, so leave it out"
	fixedFolders = "the lab's Helm has no cache, and lists its repositories in ~/.config/helm/repositories.yaml"
)

// absentCommands holds the reason that each of Helm's other commands is not here, and what to use.
var absentCommands = map[string]string{
	"completion":   "Tab already completes helm in the lab's terminal",
	"env":          "the lab's Helm reads only HELM_NAMESPACE and KUBECONFIG, which env prints",
	"get metadata": "use helm list or helm get all",
	"plugin":       "the lab runs no other programs, so use the commands that helm help lists",
	"push":         noUploads,
	"registry":     "the lab's oci:// charts need no login, so pull or install them directly",
	"repo index":   noUploads,
	"verify":       "the lab has no PGP keys and its charts are not signed; helm lint checks a chart's contents",
}

// addAbsent adds a hidden command that explains itself for each of absentCommands.
func addAbsent(root *cobra.Command) {
	for name, reason := range absentCommands {
		parent, rest, _ := root.Find(strings.Fields(name))
		cmd := &cobra.Command{Use: rest[0], Hidden: true, DisableFlagParsing: true}
		cmd.RunE = func(*cobra.Command, []string) error {
			return fmt.Errorf("helm %s is not available in this lab: %s", name, reason)
		}
		parent.AddCommand(cmd)
	}
}

// fetchers are the commands that can download a chart.
const fetchers = "install upgrade template show pull dependency package"

// absentFlags lists the flags that the real Helm has and the lab does not. With no commands, a flag is global.
var absentFlags = []struct{ commands, flags, reason string }{
	{"", "burst-limit qps", "the lab's Helm does not limit its requests, so leave it out"},
	{"", "color colour", "the lab's Helm prints no colors, so leave it out"},
	{"", "content-cache registry-config repository-cache repository-config", fixedFolders},
	{
		"", "kube-apiserver kube-ca-file kube-insecure-skip-tls-verify kube-tls-server-name",
		"the lab's Helm reaches only the lab's cluster, so leave it out",
	},
	{
		fetchers + " repo",
		"ca-file cert-file key-file insecure-skip-tls-verify plain-http username password password-stdin " +
			"pass-credentials",
		noLogin,
	},
	{fetchers, "verify prov keyring sign key passphrase-file", noSignatures},
	{
		"install upgrade template", "post-renderer post-renderer-args",
		"the lab has no plugins, so pipe the output of helm template through your commands to kubectl apply -f -",
	},
	{"install upgrade template", "enable-dns", "the lab has no DNS, so pass the address with --set"},
	{"install template", "name-template", "give the release's name before the chart"},
	{"template", "output-dir release-name", "redirect the output to a file, and choose templates with --show-only"},
	{"template", "validate", "use --dry-run=server"},
	{"create", "chart-api-version", "the lab makes charts with apiVersion v2, so leave it out"},
	{"history", "show-rollback-revision", "the column DESCRIPTION names that revision, so leave it out"},
	{"list", "time-format", "use -o json, and format the time with jq"},
	{"get version", "template", "pick the text out of the usual output with grep"},
	{"repo", "timeout allow-deprecated-repos", "the lab's repositories always answer at once, so leave it out"},
	{"search", "endpoint", "the lab has one hub, so leave it out"},
}

// explainFlag replaces the error about an unknown flag, if the real Helm would have accepted that flag.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	flag := unknown.GetSpecifiedName()
	for _, absent := range absentFlags {
		inCommand := absent.commands == "" || slices.Contains(strings.Fields(absent.commands), topCommand(cmd))
		if inCommand && slices.Contains(strings.Fields(absent.flags), flag) {
			return fmt.Errorf("--%s is not available in this lab: %s", flag, absent.reason)
		}
	}
	return err
}

// topCommand returns the first word after helm in a command's name, such as repo for helm repo add.
func topCommand(cmd *cobra.Command) string {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd.Name()
}
