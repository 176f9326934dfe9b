package sh

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// failed reports whether a file operation has failed. It abandons the process if the lab cannot tell.
func failed(err error) bool {
	isReal := func(known error) bool { return errors.Is(err, known) }
	if err != nil && !slices.ContainsFunc([]error{ErrNotExist, ErrReadOnly, ErrPermission, ErrIsFolder}, isReal) {
		abandon("%v", err)
	}
	return err != nil
}

// readFile returns all of a file's data.
func readFile(r *runner, name string) (string, error) {
	file, err := r.system.Read(r.resolve(name))
	switch {
	case failed(err):
		return "", err
	case file.Folder:
		return "", ErrIsFolder
	case file.Denied:
		return "", ErrPermission
	case file.Partial:
		abandon("a command that reads all of %s", name)
	}
	r.spend(len(file.Data))
	return file.Data, nil
}

// create opens a file for writing, and returns the function that writes to it.
func create(r *runner, name string, add bool) (write func(string), err error) {
	switch name = r.resolve(name); name {
	case "/dev/null":
		return func(string) {}, nil
	case "/dev/stdout":
		return r.stdout, nil
	case "/dev/stderr":
		return r.stderr, nil
	}
	if err := r.system.Write(name, File{}, add); failed(err) {
		return nil, err
	}
	return func(text string) { failed(r.system.Write(name, File{Data: text}, true)) }, nil
}

// redirect applies a redirection, and reports whether that worked.
func redirect(r *runner, redirection *syntax.Redirect) bool {
	output := &r.stdout
	if n := redirection.N; n != nil && n.Value == "2" {
		output = &r.stderr
	} else if n != nil && n.Value != "1" {
		abandon("the file descriptor %s", n.Value)
	}
	switch op, target := redirection.Op, r.text(redirection.Word); {
	case op == syntax.DplOut && target == "1":
		*output = r.stdout
	case op == syntax.DplOut && target == "2":
		*output = r.stderr
	case op == syntax.RdrOut || op == syntax.AppOut:
		write, err := create(r, target, op == syntax.AppOut)
		if err != nil {
			complain(r, "%s: can't create %s: %v", "%s: 1: cannot create %s: %v", r.shellName(), target, err)
			return false
		}
		*output = write
	case op == syntax.RdrIn:
		data, err := readFile(r, target)
		if err != nil {
			complain(r, "%s: can't open %s: %v", "%s: 1: cannot open %s: %v", r.shellName(), target, err)
			return false
		}
		r.stdin = &data
	case op == syntax.Hdoc && redirection.Hdoc != nil:
		if isQuoted := redirection.Word.Lit() != target; isQuoted {
			r.stdin = new(redirection.Hdoc.Lit())
		} else {
			r.stdin = new(r.join(redirection.Hdoc.Parts, quotedEscape))
		}
	default:
		abandon("the redirection %s%s", op, target)
	}
	return true
}

func cd(r *runner, args []string) int {
	if len(args) != 2 {
		abandonLine(args)
	}
	if folder, err := r.system.Read(r.resolve(args[1])); failed(err) || !folder.Folder {
		return r.fail(2, "%s: cd: can't cd to %s", r.shellName(), args[1])
	}
	r.Folder = r.resolve(args[1])
	return 0
}

func pwd(r *runner, _ []string) int {
	r.print(workingFolder(r) + "\n")
	return 0
}

func workingFolder(r *runner) string {
	if r.Folder == "" {
		abandon("a command that needs the image's working directory")
	}
	return r.resolve(".")
}

func ls(r *runner, args []string) (status int) {
	_, operands := parseFlags(args, "1")
	if len(operands) == 0 {
		operands = []string{"."}
	}
	for i, name := range operands {
		file, err := r.system.Read(r.resolve(name))
		switch {
		case failed(err) && r.system.BusyBox():
			status = r.fail(1, "ls: %s: %v", name, err)
		case err != nil:
			status = r.fail(2, "ls: cannot access '%s': %v", name, err)
		case !file.Folder:
			r.print(name + "\n")
		default:
			if len(operands) > 1 {
				r.print(strings.Repeat("\n", min(i, 1)) + name + ":\n")
			}
			entries, err := r.system.List(r.resolve(name))
			failed(err)
			for _, entry := range entries {
				if !strings.HasPrefix(entry, ".") {
					r.print(entry + "\n")
				}
			}
		}
	}
	return status
}

func touch(r *runner, args []string) (status int) {
	_, names := parseFlags(args, "")
	for _, name := range names {
		if _, err := create(r, name, true); err != nil && !errors.Is(err, ErrIsFolder) {
			status = complain(r, "touch: %s: %v", "touch: cannot touch '%s': %v", name, err)
		}
	}
	return status
}

func mkdir(r *runner, args []string) (status int) {
	options, names := parseFlags(args, "p")
	for _, name := range names {
		_, err := r.system.Read(r.resolve(name))
		if err == nil && !options.has("p") {
			err = errors.New("File exists") // The text is that of the C library.
		} else {
			err = makeFolder(r, r.resolve(name), options.has("p"))
		}
		if err != nil {
			const busyBox, gnu = "mkdir: can't create directory '%s': %v", "mkdir: cannot create directory '%s': %v"
			status = complain(r, busyBox, gnu, name, err)
		}
	}
	return status
}

func makeFolder(r *runner, name string, withParents bool) error {
	r.spend(len(name))
	if _, err := r.system.Read(name); err == nil {
		return nil
	}
	err := r.system.Write(name, File{Folder: true}, false)
	if failed(err) && withParents && errors.Is(err, ErrNotExist) {
		return cmp.Or(makeFolder(r, path.Dir(name), true), makeFolder(r, name, false))
	}
	return err
}

func rm(r *runner, args []string) (status int) {
	options, names := parseFlags(args, "r R f")
	for _, name := range names {
		file, err := r.system.Read(r.resolve(name))
		if err == nil && file.Folder && !options.has("r", "R") {
			err = ErrIsFolder
		} else if !failed(err) {
			err = r.system.Remove(r.resolve(name))
		}
		if failed(err) && (!options.has("f") || !errors.Is(err, ErrNotExist)) {
			status = complain(r, "rm: can't remove '%s': %v", "rm: cannot remove '%s': %v", name, err)
		}
	}
	return status
}
