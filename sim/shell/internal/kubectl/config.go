package kubectl

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/cmd/config"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/cmd/version"
	"sigs.k8s.io/yaml"
)

// configCommand runs upstream's subcommands on the kubeconfig in memory. They change that value in place, so
// upstream finds no difference to write to the host. This function then saves the result in the learner's files.
func configCommand(k *client) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config SUBCOMMAND",
		Short: "Show or change contexts and the default namespace",
		Run:   cmdutil.DefaultSubCommandRun(k.streams.ErrOut),
	}
	out := k.streams.Out
	cmd.AddCommand(
		config.NewCmdConfigView(k.streams, k),
		config.NewCmdConfigCurrentContext(out, k),
		config.NewCmdConfigGetContexts(k.streams, k),
		config.NewCmdConfigGetClusters(out, k),
		config.NewCmdConfigGetUsers(k.streams, k),
		config.NewCmdConfigUseContext(out, k),
		config.NewCmdConfigSetContext(k, out, k),
		config.NewCmdConfigRenameContext(out, k),
		config.NewCmdConfigSetCluster(out, k),
		config.NewCmdConfigSetCredentials(out, k),
		config.NewCmdConfigSet(out, k),
		config.NewCmdConfigUnset(out, k),
		config.NewCmdConfigDeleteContext(out, k.streams.ErrOut, k),
		config.NewCmdConfigDeleteCluster(out, k),
		config.NewCmdConfigDeleteUser(k.streams, k),
	)
	for _, sub := range cmd.Commands() {
		run := sub.Run
		withRun(sub, func(cmd *cobra.Command, args []string) error {
			current, err := k.GetStartingConfig()
			if err != nil {
				return err
			}
			before := current.DeepCopy()
			run(cmd, args)
			if cmd.Name() == "view" || reflect.DeepEqual(before, current) {
				return nil
			}
			return k.Save()
		})
	}
	return cmd
}

// versionCommand reports the server's version for the client too, because both come from the same linked libraries.
func versionCommand(k *client) *cobra.Command {
	return withRun(version.NewCmdVersion(k.factory, k.streams), func(cmd *cobra.Command, _ []string) error {
		known, err := k.ToDiscoveryClient()
		if err != nil {
			return err
		}
		var found version.Version
		if found.ClientVersion, err = known.ServerVersion(); err != nil {
			return err
		}
		if !cmdutil.GetFlagBool(cmd, "client") {
			found.ServerVersion = found.ClientVersion
		}
		var text []byte
		switch valueOf(cmd, "output") {
		case "":
			text = []byte("Client Version: " + found.ClientVersion.GitVersion)
			if found.ServerVersion != nil {
				text = append(text, "\nServer Version: "+found.ServerVersion.GitVersion...)
			}
		case "yaml":
			text, err = yaml.Marshal(found)
		case "json":
			text, err = json.MarshalIndent(found, "", "  ")
		default:
			return errors.New("--output must be 'yaml' or 'json'")
		}
		k.printLine("%s", text)
		return err
	})
}
