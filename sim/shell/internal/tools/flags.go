package tools

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

// twoValues annotates a flag that takes two words, as in --arg NAME VALUE. It gets them as two values.
const twoValues = "two-values"

// A usageError is a mistake in a command line. It is printed with a pointer to --help.
type usageError string

func (e usageError) Error() string { return string(e) }

func misuse(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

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

// parse sets flags from args, and gives getopt's words for a mistake.
func (d definition) parse(flags *pflag.FlagSet, args []string) error {
	args, err := d.respell(flags, args)
	if err != nil {
		return err
	}
	err = flags.Parse(args)
	if invalid := new(pflag.InvalidValueError); errors.As(err, &invalid) {
		return misuse("invalid argument %s for '--%s'", quote(invalid.GetValue()), invalid.GetFlag().Name)
	}
	return err
}

// respell writes each flag as --name=value, because pflag reads -3, -i.bak and -e=x otherwise than GNU does.
func (d definition) respell(flags *pflag.FlagSet, args []string) (spelled []string, err error) {
	operands := []string{"--"}
	for len(args) > 0 {
		arg := args[0]
		isOperand := len(arg) < 2 || arg[0] != '-' || d.dashOperand != nil && d.dashOperand(arg)
		switch {
		case arg == "--":
			operands, args = append(operands, args[1:]...), nil
		case isOperand && d.flagsFirst:
			operands, args = append(operands, args...), nil
		case isOperand:
			operands, args = append(operands, arg), args[1:]
		case d.numberFlag != "" && strings.Trim(arg[1:], digits) == "":
			spelled, args = append(spelled, "--"+d.numberFlag+"="+arg[1:]), args[1:]
		case arg[1] == '-' || d.oneDash:
			spelled, args, err = respellLong(flags, spelled, arg, args[1:])
		default:
			spelled, args, err = d.respellShort(flags, spelled, arg[1:], args[1:])
		}
		if err != nil {
			return nil, err
		}
	}
	return append(spelled, operands...), nil
}

const digits = "0123456789"

func respellLong(flags *pflag.FlagSet, spelled []string, arg string, rest []string) (_, _ []string, _ error) {
	name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	flag := flags.Lookup(name)
	switch {
	case flag == nil:
		return nil, nil, misuse("unrecognized option %s", quote(arg))
	case flag.Annotations[twoValues] != nil && (hasValue || len(rest) < 2):
		return nil, nil, misuse("option '--%s' takes a name and a value", name)
	case flag.Annotations[twoValues] != nil:
		return append(spelled, "--"+name+"="+rest[0], "--"+name+"="+rest[1]), rest[2:], nil
	case hasValue:
		return append(spelled, "--"+name+"="+value), rest, nil
	case flag.NoOptDefVal != "":
		return append(spelled, "--"+name), rest, nil
	case len(rest) == 0:
		return nil, nil, misuse("option '%s' requires an argument", arg)
	}
	return append(spelled, "--"+name+"="+rest[0]), rest[1:], nil
}

func (d definition) respellShort(flags *pflag.FlagSet, spelled []string, letters string, rest []string) (_, _ []string, _ error) {
	for i, letter := range letters {
		flag, attached := flags.ShorthandLookup(letters[i:i+1]), letters[i+1:]
		switch {
		case flag == nil:
			return nil, nil, misuse("invalid option -- %s", quote(string(letter)))
		case strings.HasPrefix(flag.Value.Type(), "bool") || flag.NoOptDefVal != "" && attached == "":
			spelled = append(spelled, "--"+flag.Name)
		case attached != "":
			if d.shortEquals {
				attached = strings.TrimPrefix(attached, "=")
			}
			return append(spelled, "--"+flag.Name+"="+attached), rest, nil
		case len(rest) == 0:
			return nil, nil, misuse("option requires an argument -- '%c'", letter)
		default:
			return append(spelled, "--"+flag.Name+"="+rest[0]), rest[1:], nil
		}
	}
	return spelled, rest, nil
}

// optional declares a flag whose value, if there is one, is attached to it. Without one it is bare.
func optional(f *pflag.FlagSet, name, short, bare, usage string) *string {
	value := f.StringP(name, short, "", usage)
	f.Lookup(name).NoOptDefVal = bare
	return value
}

// colorFlag declares --color. Its result says whether a run should use colour.
func colorFlag(f *pflag.FlagSet) func(*run) bool {
	when := "auto"
	f.Func("color", "use colour `WHEN`: always, never, or auto for a terminal", func(value string) error {
		if when = value; when != "auto" && when != "always" && when != "never" {
			return errors.ErrUnsupported
		}
		return nil
	})
	f.Lookup("color").NoOptDefVal = "auto"
	return func(r *run) bool { return when == "always" || when == "auto" && r.Columns > 0 }
}
