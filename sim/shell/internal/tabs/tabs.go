// Package tabs finds what Tab is being asked to complete in a cobra command line.
package tabs

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Place describes the position of the last word of a command line.
type Place struct {
	Command *cobra.Command
	// Operands are the earlier words that are neither commands nor flags.
	Operands []string
	Word     string
	// Flag is the flag that takes the word as its value, or nil.
	Flag *pflag.Flag
	// lead is the --flag= that the word starts with.
	lead string
}

// Locate parses all but the last of args, so the flags that have been typed take effect.
func Locate(root *cobra.Command, args []string) Place {
	at := Place{Word: args[len(args)-1]}
	var rest []string
	at.Command, rest, _ = root.Find(args[:len(args)-1]) // With no match, it returns the root.
	flags := at.Command.Flags()
	flags.AddFlagSet(at.Command.InheritedFlags())
	flags.AddFlagSet(at.Command.PersistentFlags())
	lookup := func(word string) *pflag.Flag {
		if name, long := strings.CutPrefix(word, "--"); long {
			return flags.Lookup(name)
		}
		if len(word) == 2 && word[0] == '-' {
			return flags.ShorthandLookup(word[1:])
		}
		return nil
	}
	last := len(rest) - 1
	if name, _, assigns := strings.Cut(at.Word, "="); assigns && lookup(name) != nil {
		at.Flag = lookup(name)
		at.lead = name + "="
	} else if last >= 0 && lookup(rest[last]) != nil && lookup(rest[last]).NoOptDefVal == "" {
		at.Flag = lookup(rest[last])
		rest = rest[:last]
	}
	_ = flags.Parse(rest) // The flags before a mistake still take effect.
	at.Operands = flags.Args()
	return at
}

// Values returns the completions for a flag's values. If the word starts with --flag=, so does each completion.
func (p Place) Values(values []string) []string { return Prefixed(p.lead, values) }

// Flags returns the long names of the command's flags that offer accepts.
func (p Place) Flags(offer func(*pflag.Flag) bool) (names []string) {
	p.Command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && offer(flag) {
			names = append(names, "--"+flag.Name)
		}
	})
	return append(names, "--help")
}

// Subcommands returns the names of the command's available subcommands.
func (p Place) Subcommands() (names []string) {
	for _, sub := range p.Command.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}

// Prefixed returns each word with prefix before it.
func Prefixed(prefix string, words []string) (prefixed []string) {
	for _, word := range words {
		if word != "" {
			prefixed = append(prefixed, prefix+word)
		}
	}
	return prefixed
}
