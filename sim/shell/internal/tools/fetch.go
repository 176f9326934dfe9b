package tools

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/pflag"
)

// The exit statuses of curl and wget.
const (
	curlNoHost      = 6
	curlCannotWrite = 23
	wgetCannotWrite = 3
	wgetNoHost      = 4
)

func fetch(r *run, address string) ([]byte, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	return r.Fetch(address)
}

// remoteName returns the name of the file at the end of an address.
func remoteName(address string) string {
	address, _, _ = strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	_, name := path.Split(address)
	return cmp.Or(name, "index.html")
}

func curl(f *pflag.FlagSet) action {
	// Each -o or -O goes with one address, in order. The empty name stands for -O.
	var outputs []string
	f.FuncP("output", "o", "write to `FILE`", func(name string) error {
		outputs = append(outputs, name)
		return nil
	})
	f.BoolFuncP("remote-name", "O", "write to a file named as in the URL", func(string) error {
		outputs = append(outputs, "")
		return nil
	})
	f.BoolP("silent", "s", false, "show no progress, as is always done")
	f.BoolP("show-error", "S", false, "show errors, as is always done")
	f.BoolP("location", "L", false, "follow redirects, as is always done")
	f.BoolP("fail", "f", false, "fail if there is no such file, as is always done")
	return func(r *run) error {
		if len(r.operands) == 0 {
			return usageErrorf("no URL specified")
		}
		for i, address := range r.operands {
			name := "/dev/stdout"
			if i < len(outputs) && outputs[i] != "-" {
				name = cmp.Or(outputs[i], remoteName(address))
			}
			if data, err := fetch(r, address); err != nil {
				r.warn("(%d) %v", curlNoHost, err)
				r.status = curlNoHost
			} else if err := r.save(name, data, false); err != nil {
				r.warn("(%d) Failed to open the file %s: %v", curlCannotWrite, label(name), err)
				r.status = curlCannotWrite
			}
		}
		return nil
	}
}

func wget(f *pflag.FlagSet) action {
	output := f.StringP("output-document", "O", "", "write to `FILE`, or print for -")
	quiet := f.BoolP("quiet", "q", false, "print only errors")
	return func(r *run) error {
		if len(r.operands) == 0 {
			return usageErrorf("missing URL")
		}
		for i, address := range r.operands {
			name := *output
			switch name {
			case "-":
				name = "/dev/stdout"
			case "":
				name = unusedName(r, remoteName(address))
			}
			if data, err := fetch(r, address); err != nil {
				r.warn("%v", err)
				r.status = wgetNoHost
			} else if err := r.save(name, data, i > 0 && *output != ""); err != nil {
				r.cannotRead(name, err)
				r.status = wgetCannotWrite
			} else if !*quiet && *output != "-" {
				r.note("%s saved [%d]", quote(name), len(data))
			}
		}
		return nil
	}
}

// unusedName adds .1, .2 and so on to a name that is taken.
func unusedName(r *run, name string) string {
	for n, candidate := 1, name; ; n++ {
		if _, err := r.Files.Stat(candidate); err != nil {
			return candidate
		}
		candidate = fmt.Sprintf("%s.%d", name, n)
	}
}
