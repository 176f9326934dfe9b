package tools

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/sed"
)

const sedCannotRead = 2

func sedTool(f *pflag.FlagSet) action {
	const noBackup = "none"
	quiet := f.BoolP("quiet", "n", false, "print only what the script asks for")
	scripts := f.StringArrayP("expression", "e", nil, "run `SCRIPT`; may be repeated")
	files := f.StringArrayP("file", "f", nil, "run the script in `FILE`")
	extended := f.BoolP("regexp-extended", "E", false, "use extended regular expressions")
	f.BoolVarP(extended, "extended", "r", false, "the same as -E")
	backup := optional(f, "in-place", "i", noBackup, "change the files, and keep copies that end in `SUFFIX`")
	f.BoolP("unbuffered", "u", false, "pass on each line at once, as is always done")
	return func(r *run) error {
		for _, name := range *files {
			text, err := r.readAll(name)
			if err != nil {
				return fmt.Errorf("couldn't open file %s: %w", label(name), err)
			}
			*scripts = append(*scripts, string(text))
		}
		if len(*scripts) == 0 {
			if len(r.operands) == 0 {
				return usageErrorf("missing script")
			}
			*scripts = []string{r.shift()}
		}
		script, err := sed.Parse(strings.Join(*scripts, "\n"), *extended, *quiet)
		if err != nil {
			return err
		}
		report := func(name string, err error) {
			r.warn("can't read %s: %v", label(name), err)
			r.status = sedCannotRead
		}
		if !f.Changed("in-place") {
			status, _, err := script.Run(r.ctx, r.allLines(report), r.out)
			r.status = max(r.status, status)
			return err
		}
		if len(r.operands) == 0 {
			return errors.New("no input files")
		}
		for _, name := range r.operands {
			original, err := r.Files.ReadFile(name)
			if err != nil {
				report(name, err)
				continue
			}
			var edited bytes.Buffer
			status, quit, err := script.Run(r.ctx, strings.Lines(string(original)), &edited)
			if err == nil && *backup != noBackup && *backup != "" {
				err = r.save(name+*backup, original, false)
			}
			if err == nil {
				err = r.save(name, edited.Bytes(), false)
			}
			if err != nil {
				return fmt.Errorf("couldn't edit %s: %w", label(name), err)
			}
			r.status = max(r.status, status)
			if quit {
				break
			}
		}
		return nil
	}
}
