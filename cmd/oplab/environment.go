package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// fromEnvironment gives each of a command's flags an environment variable, such as OPLAB_TEACHER_KEY for --teacher-key.
// A flag on the command line overrides its variable, and an empty variable counts as unset.
func fromEnvironment(prefix string, cmd *cobra.Command) *cobra.Command {
	variables := map[string]string{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		variables[flag.Name] = prefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		flag.Usage += " [$" + variables[flag.Name] + "]"
	})
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for flag, variable := range variables {
			value := strings.TrimSpace(os.Getenv(variable))
			if value == "" || cmd.Flags().Changed(flag) {
				continue
			}
			err := cmd.Flags().Set(flag, value)
			if err != nil && cmd.Flag(flag).Value.Type() == "bool" {
				return fmt.Errorf("%s takes true or false, not %q", variable, value)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", variable, err)
			}
		}
		return nil
	}
	return cmd
}
