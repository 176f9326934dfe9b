package tools

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

// twoValues annotates a flag that takes two words, as in --arg NAME VALUE. The flag receives them as two values.
const twoValues = "two-values"

// A usageError is a mistake in a command line. It is printed with a pointer to --help.
type usageError string

func (e usageError) Error() string { return string(e) }

func usageErrorf(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// errUnknownFlag names the lab, because the real tool may well have the flag.
func errUnknownFlag(flag string) error {
	return usageErrorf("the lab's version has no option %s", quote(flag))
}

func (d definition) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(d.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	act := d.define(flags)
	flags.Bool("help", false, "print this help")
	return flags, act
}

func (d definition) longDash() string {
	if d.oneDash {
		return "-"
	}
	return "--"
}

func (d definition) flagNames() (names []string) {
	flags, _ := d.flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Shorthand != "" {
			names = append(names, "-"+flag.Shorthand)
		}
		names = append(names, d.longDash()+flag.Name)
	})
	return names
}

func (d definition) help(flags *pflag.FlagSet) string {
	return fmt.Sprintf("Usage: %s [OPTION]... %s\n%s.\n\n%s", d.name, d.usage, d.summary,
		strings.ReplaceAll(flags.FlagUsages(), " --", " "+d.longDash()))
}

// parse sets flags from args. Most of its errors have getopt's wording.
func (d definition) parse(flags *pflag.FlagSet, args []string) error {
	args, err := d.normalize(flags, args)
	if err != nil {
		return err
	}
	err = flags.Parse(args)
	if invalid := new(pflag.InvalidValueError); errors.As(err, &invalid) {
		return usageErrorf("invalid argument %s for '--%s'", quote(invalid.GetValue()), invalid.GetFlag().Name)
	}
	return err
}

// normalize rewrites each flag as --name=value, because pflag reads -3, -i.bak and -e=x differently from GNU tools.
func (d definition) normalize(flags *pflag.FlagSet, args []string) (normalized []string, err error) {
	operands := []string{"--"}
	for len(args) > 0 {
		arg := args[0]
		isOperand := len(arg) < 2 || arg[0] != '-' || d.dashOperand != nil && d.dashOperand(arg)
		switch {
		case arg == "--":
			operands = append(operands, args[1:]...)
			args = nil
		case isOperand && d.flagsFirst:
			operands = append(operands, args...)
			args = nil
		case isOperand:
			operands = append(operands, arg)
			args = args[1:]
		case d.numberFlag != "" && strings.Trim(arg[1:], digits) == "":
			normalized = append(normalized, "--"+d.numberFlag+"="+arg[1:])
			args = args[1:]
		case arg[1] == '-' || d.oneDash:
			normalized, args, err = normalizeLong(flags, normalized, arg, args[1:])
		default:
			normalized, args, err = d.normalizeShort(flags, normalized, arg[1:], args[1:])
		}
		if err != nil {
			return nil, err
		}
	}
	return append(normalized, operands...), nil
}

const digits = "0123456789"

func normalizeLong(flags *pflag.FlagSet, normalized []string, arg string, rest []string) (_, _ []string, _ error) {
	name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	flag := flags.Lookup(name)
	switch {
	case flag == nil:
		return nil, nil, errUnknownFlag(arg)
	case flag.Annotations[twoValues] != nil && (hasValue || len(rest) < 2):
		return nil, nil, usageErrorf("option '--%s' takes a name and a value", name)
	case flag.Annotations[twoValues] != nil:
		return append(normalized, "--"+name+"="+rest[0], "--"+name+"="+rest[1]), rest[2:], nil
	case hasValue:
		return append(normalized, "--"+name+"="+value), rest, nil
	case flag.NoOptDefVal != "":
		return append(normalized, "--"+name), rest, nil
	case len(rest) == 0:
		return nil, nil, usageErrorf("option '%s' requires an argument", arg)
	}
	return append(normalized, "--"+name+"="+rest[0]), rest[1:], nil
}

func (d definition) normalizeShort(
	flags *pflag.FlagSet,
	normalized []string,
	letters string,
	rest []string,
) (_, _ []string, _ error) {
	for i, letter := range letters {
		flag, attached := flags.ShorthandLookup(letters[i:i+1]), letters[i+1:]
		switch {
		case flag == nil:
			return nil, nil, errUnknownFlag("-" + string(letter))
		case strings.HasPrefix(flag.Value.Type(), "bool") || flag.NoOptDefVal != "" && attached == "":
			normalized = append(normalized, "--"+flag.Name)
		case attached != "":
			if d.shortEquals {
				attached = strings.TrimPrefix(attached, "=")
			}
			return append(normalized, "--"+flag.Name+"="+attached), rest, nil
		case len(rest) == 0:
			return nil, nil, usageErrorf("option requires an argument -- '%c'", letter)
		default:
			return append(normalized, "--"+flag.Name+"="+rest[0]), rest[1:], nil
		}
	}
	return normalized, rest, nil
}

// optional declares a flag whose value is optional and must be attached to it. With no value, the flag is set to bare.
func optional(f *pflag.FlagSet, name, short, bare, usage string) *string {
	value := f.StringP(name, short, "", usage)
	f.Lookup(name).NoOptDefVal = bare
	return value
}

// colorFlag declares --color. Its result says whether a run should use colour.
func colorFlag(f *pflag.FlagSet) func(*run) bool {
	when := "auto"
	f.Func("color", "use colour `WHEN`: always, never, or auto for a terminal", func(value string) error {
		when = value
		if when != "auto" && when != "always" && when != "never" {
			return errors.ErrUnsupported
		}
		return nil
	})
	f.Lookup("color").NoOptDefVal = "auto"
	return func(r *run) bool { return when == "always" || when == "auto" && r.Columns > 0 }
}
