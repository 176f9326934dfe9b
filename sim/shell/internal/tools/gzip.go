package tools

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"

	"github.com/spf13/pflag"
)

// gunzip prints what it unpacks, so it takes a file only with -c.
func gunzip(f *pflag.FlagSet) action {
	toOutput := f.BoolP("stdout", "c", false, "print the files unpacked, and leave them as they are")
	act := zcat(f)
	return func(r *run) error {
		if len(r.operands) > 0 && !*toOutput {
			return usageErrorf("unpacking a file in place is not available in this lab; use gunzip -c FILE")
		}
		return act(r)
	}
}

func zcat(*pflag.FlagSet) action {
	return func(r *run) error {
		for _, name := range r.sources() {
			data, err := r.readAll(name)
			if err != nil {
				r.cannotRead(name, err)
				continue
			}
			unpacked, err := gzip.NewReader(bytes.NewReader(data))
			if err != nil {
				return fmt.Errorf("%s: not in gzip format", label(name))
			}
			if data, err = io.ReadAll(unpacked); err != nil {
				return fmt.Errorf("%s: %w", label(name), err)
			}
			r.print(string(data))
		}
		return nil
	}
}
