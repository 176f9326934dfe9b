package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oplab/cmd/oplab/internal/gateway"
)

func clusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster --kubeconfig FILE",
		Short: "Run a new cluster for your own kubectl, Helm or operator",
		Args:  cobra.NoArgs,
	}
	addr := cmd.Flags().String("addr", "127.0.0.1:0", "the loopback address to listen on; port 0 picks a free one")
	kubeconfig := cmd.Flags().String("kubeconfig", "", "where to write the cluster's kubeconfig")
	cmd.RunE = untilSignalled(func(cmd *cobra.Command, _ []string) error {
		if *kubeconfig == "" {
			return errors.New("say where to write the kubeconfig, such as --kubeconfig dev.yaml")
		}
		return gateway.Serve(cmd.Context(), *addr, *kubeconfig, func(url string) {
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "The cluster is at %s. Try: kubectl --kubeconfig %s get nodes\n",
				url, *kubeconfig)
		})
	})
	return cmd
}
