package tabs

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestLocate(t *testing.T) {
	for _, test := range []struct {
		typed, command, flag string
		operands             []string
	}{
		{typed: "ge", command: "tool"},
		{typed: "get pods w", command: "get", operands: []string{"pods"}},
		{typed: "get pods -o ya", command: "get", flag: "output", operands: []string{"pods"}},
		{typed: "get --output=ya", command: "get", flag: "output"},
		{typed: "get --watch po", command: "get"},
	} {
		get := &cobra.Command{Use: "get"}
		get.Flags().StringP("output", "o", "", "")
		get.Flags().Bool("watch", false, "")
		root := &cobra.Command{Use: "tool"}
		root.AddCommand(get)

		at := Locate(root, strings.Fields(test.typed))
		flag := ""
		if at.Flag != nil {
			flag = at.Flag.Name
		}
		if at.Command.Name() != test.command || flag != test.flag || !slices.Equal(at.Operands, test.operands) {
			t.Errorf("%q is in command %q and flag %q, after %q", test.typed, at.Command.Name(), flag, at.Operands)
		}
	}
}
