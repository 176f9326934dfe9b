package sh

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// nowhere is an absolute path that no system call accepts, because it contains a NUL byte. The interpreter gets
// this path wherever it would use the host despite its handlers: for FIFOs, and for the file that source reads.
var nowhere = func() string {
	root, _ := filepath.Abs("/") // This adds the drive letter on Windows.
	return root + "\x00"
}()

// guardedRunner returns an interpreter that runs commands and opens files only through the line's [link.Host].
func guardedRunner(s *shell, vars variables, dir string, args []string) *interp.Runner {
	runner, err := interp.New(
		interp.Env(vars),
		s.streams,
		interp.Params(append([]string{"--"}, args...)...),
		func(r *interp.Runner) error { r.Dir = dir; return nil },
		interp.CallHandler(divert),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return s.exec }),
		interp.OpenHandler(s.open),
		interp.StatHandler(s.stat),
		interp.ReadDirHandler2(s.readDir),
		interp.AccessHandler(s.access),
	)
	if err != nil {
		panic(err) // None of these options can fail.
	}
	// The interpreter reads TMPDIR only once, in Reset, so the learner's value can be restored afterwards.
	own := vars["TMPDIR"]
	vars["TMPDIR"] = expand.Variable{Set: true, Kind: expand.String, Str: nowhere}
	runner.Reset()
	vars["TMPDIR"] = own
	return runner
}

// harmless lists the builtins that touch only the interpreter and its handlers.
var harmless = strings.Fields(`: break continue dirs echo exec exit false getopts hash popd pushd
	return set shift shopt true wait`)

// diverted marks a call that must reach the exec handler, and not the interpreter's builtin of that name.
const diverted = "\x00"

// divert sends every builtin to the exec handler, except for the harmless builtins.
func divert(_ context.Context, args []string) ([]string, error) {
	if interp.IsBuiltin(args[0]) && !slices.Contains(harmless, args[0]) {
		return slices.Concat([]string{diverted + args[0]}, args[1:]), nil
	}
	return args, nil
}

// ownerTests are the test operators that would look up the host's user, or need the details of a real file.
var ownerTests = []string{"-O", "-G", "-N"}

// A guard checks or rewrites the arguments of one of the interpreter's builtins, and returns the call to make instead.
type guard func(ctx context.Context, s *shell, args []string) ([]string, error)

var guards = map[string]guard{
	"eval": guardEval, "source": guardSource, ".": guardSource, "trap": guardTrap, declare: guardDeclare,
	"test": guardTest, "[": guardTest, "unset": guardUnset, "pwd": guardPwd, "printf": guardPrintf,
	"cd": guardCd, "read": guardRead, "mapfile": guardRead, "readarray": guardRead,
}

func guardEval(_ context.Context, s *shell, args []string) ([]string, error) {
	text, err := prepareText(s, strings.Join(args[1:], " "))
	return []string{"eval", text}, err
}

func guardTrap(_ context.Context, s *shell, args []string) (_ []string, err error) {
	args = slices.Clone(args)
	for i := 1; i < len(args)-1 && err == nil; i++ {
		args[i], err = prepareText(s, args[i])
		if !strings.Contains(args[i], "<<") {
			args[i] = strings.TrimSuffix(args[i], "\n")
		}
	}
	return args, err
}

func guardSource(ctx context.Context, s *shell, args []string) ([]string, error) {
	if len(args) < 2 {
		return nil, errors.New("filename argument required")
	}
	text, err := readScript(s.files(ctx), args[1])
	if err == nil {
		text, err = prepareText(s, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", args[1], err)
	}
	return slices.Concat([]string{"source", s.addScratchFile(nowhere, []byte(text))}, args[2:]), nil
}

var declareBuiltins = []string{"declare", "export", "local", "nameref", "readonly", "typeset"}

func guardDeclare(_ context.Context, _ *shell, args []string) ([]string, error) {
	call := []string{"eval"}
	for _, arg := range args[1:] {
		name, value, assigns := strings.Cut(arg, "=")
		if !syntax.ValidName(name) && (assigns || !declareFlag.MatchString(name)) {
			return nil, fmt.Errorf("`%s': not a valid identifier", arg)
		}
		if assigns {
			name += "='" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		call = append(call, name)
	}
	if len(args) < 2 || !slices.Contains(declareBuiltins, args[1]) {
		return nil, errors.ErrUnsupported
	}
	return call, nil
}

func guardTest(_ context.Context, _ *shell, args []string) ([]string, error) {
	for _, arg := range args {
		if at := homeOfUser.FindStringIndex(arg); at != nil && at[0] == 0 || slices.Contains(ownerTests, arg) {
			return nil, fmt.Errorf("%s is not available in this lab; try [[ … ]]", arg)
		}
	}
	return args, nil
}

// plainVariable matches a variable that has no subscript which the interpreter would parse and expand.
var plainVariable = regexp.MustCompile(`^[^[]*(\[[\w@*.-]*\])?$`)

func guardUnset(_ context.Context, _ *shell, args []string) ([]string, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !plainVariable.MatchString(arg) }); i >= 0 {
		return nil, fmt.Errorf("%s: only a plain subscript is available in this lab, such as a[1]", args[i])
	}
	return args, nil
}

// guardPwd drops -P, which would look for symbolic links on the host. The learner's files have no links.
func guardPwd(_ context.Context, _ *shell, args []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-P" }), nil
}

// guardPrintf handles the options -- and -v, which the interpreter would print as if they were the format.
func guardPrintf(_ context.Context, _ *shell, args []string) ([]string, error) {
	switch {
	case len(args) > 1 && args[1] == "--":
		return slices.Concat(args[:1], args[2:]), nil
	case len(args) > 1 && args[1] == "-v":
		return nil, errors.New("-v is not available in this lab; use NAME=$(printf …)")
	}
	return args, nil
}

// guardRead starts forwarding the learner's input, for the builtins that read the standard input directly.
func guardRead(ctx context.Context, s *shell, args []string) ([]string, error) {
	in := s.input(ctx)
	if in.file == nil {
		return []string{"false"}, nil
	}
	if in.file == s.stdin.file {
		s.stdin.listen()
	}
	return args, nil
}
