package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/itchyny/gojq"
	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/query"
)

// The exit statuses of jq.
const (
	jqBadFilter = 3
	jqNoResult  = 4
	jqFailed    = 5
)

type jqRun struct {
	*run
	order                                               *query.Order
	style                                               query.Style
	raw, joined, nullInput, slurp, rawInput, exitStatus bool
	texts, values, rawFiles                             []string
	// inputName names the current input in an error message.
	inputName string
}

func jq(f *pflag.FlagSet) action {
	var j jqRun
	f.BoolVarP(&j.raw, "raw-output", "r", false, "print strings without quotes")
	f.BoolVarP(&j.joined, "join-output", "j", false, "the same, and with no newlines")
	compact := f.BoolP("compact-output", "c", false, "print each result on one line")
	f.BoolVarP(&j.style.SortKeys, "sort-keys", "S", false, "sort the keys of objects")
	indent := f.Uint8("indent", 2, "indent by `N` spaces")
	tab := f.Bool("tab", false, "indent with tabs")
	color := f.BoolP("color-output", "C", false, "always use colour")
	mono := f.BoolP("monochrome-output", "M", false, "never use colour")
	f.BoolVarP(&j.nullInput, "null-input", "n", false, "run once, on null")
	f.BoolVarP(&j.slurp, "slurp", "s", false, "run once, on an array of all the inputs")
	f.BoolVarP(&j.rawInput, "raw-input", "R", false, "read lines of text instead of JSON")
	f.BoolVarP(&j.exitStatus, "exit-status", "e", false, "fail if the last result is false or null, or there is none")
	fromFile := f.BoolP("from-file", "f", false, "take FILTER for the name of a file that holds it")
	f.Bool("unbuffered", false, "pass on each result at once, as is always done")
	f.StringArrayVar(&j.texts, "arg", nil, "set $NAME to a string: `NAME TEXT`")
	f.StringArrayVar(&j.values, "argjson", nil, "set $NAME to a value: `NAME JSON`")
	f.StringArrayVar(&j.rawFiles, "rawfile", nil, "set $NAME to a file's text: `NAME FILE`")
	for _, name := range []string{"arg", "argjson", "rawfile"} {
		_ = f.SetAnnotation(name, twoValues, []string{})
	}
	return func(r *run) error {
		j.run = r
		j.order = query.NewOrder()
		j.inputName = "<unknown>"
		j.style.Color = !*mono && (*color || r.Columns > 0)
		if *tab && !*compact {
			j.style.Indent = "\t"
		} else if !*compact {
			j.style.Indent = strings.Repeat(" ", int(*indent))
		}
		text := "."
		if len(r.operands) > 0 {
			text = r.shift()
		}
		if *fromFile {
			data, err := r.readAll(text)
			if err != nil {
				return fmt.Errorf("error: Could not open %s: %w", label(text), err)
			}
			text = string(data)
		}
		return j.start(text)
	}
}

// filterWorld returns the parts of a run that a filter may use.
func filterWorld(r *run, order *query.Order, variables map[string]any) query.World {
	return query.World{
		Order: order, Variables: variables, Environ: environ(r.Env), Now: r.Clock.Now,
		Stderr: func(text string) { _ = r.save("/dev/stderr", []byte(text), true) },
	}
}

type iterFunc func() (any, bool)

func (f iterFunc) Next() (any, bool) { return f() }

func (j *jqRun) start(text string) error {
	variables, err := j.variables()
	if err != nil {
		return err
	}
	next, stop := iter.Pull(j.inputValues)
	defer stop()
	world := filterWorld(j.run, j.order, variables)
	world.Inputs = iterFunc(next)
	filter, err := query.CompileJQ(text, world)
	if err != nil {
		j.warn("error: %v\njq: 1 compile error", err)
		j.status = jqBadFilter
		return nil
	}
	outcome := 0
	if j.exitStatus {
		outcome = jqNoResult
	}
	for more := true; more; more = more && !j.nullInput {
		var input any
		if !j.nullInput {
			if input, more = next(); !more {
				break
			}
		}
		if err, unreadable := input.(error); unreadable {
			j.note("jq: parse error: %v", err)
			outcome = jqFailed
			break
		}
		outcome, more = j.apply(filter, input, outcome)
		if len(j.values) == 0 { // The objects of --argjson need their key order for every input.
			j.order.Forget()
		}
	}
	j.status = cmp.Or(j.status, outcome)
	return nil
}

func (j *jqRun) variables() (_ map[string]any, err error) {
	variables := map[string]any{}
	for i := 0; i < len(j.texts); i += 2 {
		variables["$"+j.texts[i]] = j.texts[i+1]
	}
	for i := 0; i < len(j.values); i += 2 {
		if variables["$"+j.values[i]], err = j.order.ParseJSON(j.values[i+1]); err != nil {
			return nil, usageErrorf("invalid JSON text passed to --argjson")
		}
	}
	for i := 0; i < len(j.rawFiles); i += 2 {
		data, err := j.readAll(j.rawFiles[i+1])
		if err != nil {
			return nil, fmt.Errorf("error: Could not open %s: %w", label(j.rawFiles[i+1]), err)
		}
		variables["$"+j.rawFiles[i]] = string(data)
	}
	return variables, nil
}

// inputValues yields each input, or all of them as one value for -s. If there is an error, it is the last value.
func (j *jqRun) inputValues(yield func(any) bool) {
	all := []any{}
	var text strings.Builder
	report := func(name string, err error) { j.warn("error: Could not open file %s: %v", label(name), err) }
	for name, in := range j.inputs(report) {
		j.inputName = label(name)
		if name == "-" {
			j.inputName = "<stdin>"
		}
		if j.rawInput {
			for line := range j.lines(in) {
				if j.slurp {
					text.WriteString(line)
				} else if !yield(chomp(line)) {
					return
				}
			}
			continue
		}
		if first, _ := in.Peek(1); string(first) == byteOrderMark[:1] {
			_, _ = in.Discard(len(byteOrderMark))
		}
		for read := j.order.JSONReader(in); !j.stopped(); {
			value, err := read()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				yield(err)
				return
			}
			if j.slurp {
				all = append(all, value)
			} else if !yield(value) {
				return
			}
		}
	}
	if j.slurp && j.rawInput {
		yield(text.String())
	} else if j.slurp {
		yield(all)
	}
}

const byteOrderMark = "\uFEFF"

// apply prints the results for one input. It returns the exit status so far, and whether to go on.
func (j *jqRun) apply(filter *query.Filter, input any, outcome int) (int, bool) {
	if !j.exitStatus {
		outcome = 0
	}
	for result, err := range filter.Run(j.ctx, input) {
		var halt *gojq.HaltError
		if errors.As(err, &halt) {
			if text, isText := halt.Value().(string); isText {
				filter.Stderr(text)
			} else if halt.Value() != nil {
				j.note("%s", j.order.JSON(halt.Value(), query.Style{}))
			}
			return halt.ExitCode(), false
		} else if err != nil {
			j.note("jq: error (at %s): %s", j.inputName, strings.TrimPrefix(err.Error(), "error: "))
			return jqFailed, true
		}
		text, isText := result.(string)
		if !isText || !j.raw && !j.joined {
			text = j.order.JSON(result, j.style)
		}
		j.print(text)
		if !j.joined {
			j.print("\n")
		}
		outcome = 0
		if j.exitStatus && (result == nil || result == false) {
			outcome = 1
		}
	}
	return outcome, true
}
