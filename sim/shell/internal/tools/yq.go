package tools

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"gopkg.in/yaml.v3"

	"oplab/sim/shell/internal/tools/query"
)

type yqRun struct {
	*run
	filter                                      *query.Filter
	format                                      string
	indent                                      uint8
	unwrap, pretty, unseparated, null, mustFind bool
	printed, found                              bool
}

func yq(f *pflag.FlagSet) action {
	var y yqRun
	f.StringVarP(&y.format, "output-format", "o", "", "print `FORMAT`: yaml or json")
	inputFormat := f.StringP("input-format", "p", "yaml", "read `FORMAT`: yaml or json")
	f.Uint8VarP(&y.indent, "indent", "I", 2, "indent by `N` spaces")
	f.BoolVarP(&y.unwrap, "unwrapScalar", "r", false, "print strings without quotes in JSON too")
	f.BoolVarP(&y.pretty, "prettyPrint", "P", false, "print block style, with only the quotes that are needed")
	f.BoolVarP(&y.unseparated, "no-doc", "N", false, "print no --- between documents")
	f.BoolVarP(&y.null, "null-input", "n", false, "run once, on null")
	f.BoolVarP(&y.mustFind, "exit-status", "e", false, "fail unless some result is neither false nor null")
	f.BoolP("no-colors", "M", false, "use no colour, as is always done")
	inPlace := f.BoolP("inplace", "i", false, "not supported: yq is read only here")
	return func(r *run) error {
		y.run = r
		for _, format := range []string{y.format, *inputFormat} {
			if !slices.Contains([]string{"", "yaml", "y", "json", "j"}, format) {
				return fmt.Errorf("the format %s is not supported in this lab; use yaml or json", quote(format))
			}
		}
		if *inPlace {
			return errors.New("-i is not supported: yq is read only in this lab; " +
				"send its output to another file, or use sed -i or an editor")
		}
		expression, err := y.expression()
		if err != nil {
			return err
		}
		if y.format == "" && !f.Changed("input-format") && path.Ext(r.sources()[0]) == ".json" {
			y.format = "json"
		}
		y.pretty = y.pretty || strings.HasPrefix(*inputFormat, "j") || path.Ext(r.sources()[0]) == ".json"
		if !f.Changed("unwrapScalar") {
			y.unwrap = !strings.HasPrefix(y.format, "j")
		}
		if err := y.start(expression); err != nil {
			r.note("Error: %v", err)
			r.status = 1
		}
		return nil
	}
}

// expression takes the expression from the operands. If the first operand is a file, the expression is ".".
func (y *yqRun) expression() (string, error) {
	switch y.sources()[0] {
	case "e", "eval":
		y.shift()
	case "ea", "eval-all":
		return "", errors.New("eval-all is not supported in this lab; use yq -o json | jq -s")
	}
	first := y.sources()[0]
	if _, err := y.Files.ReadFile(first); err == nil || isStdin(first) {
		return ".", nil
	}
	return y.shift(), nil
}

func (y *yqRun) start(expression string) (err error) {
	world := filterWorld(y.run, query.NewOrder(), map[string]any{"$documentIndex": 0})
	if y.filter, err = query.CompileYQ(expression, world); err != nil {
		return fmt.Errorf("%w (the lab's yq takes paths and the functions of jq)", err)
	}
	if y.null {
		err = y.apply(&yaml.Node{})
	}
	for _, name := range y.sources() {
		if err == nil && !y.null {
			err = y.file(name)
		}
	}
	if err == nil && y.mustFind && !y.found {
		return errors.New("no matches found")
	}
	return err
}

func (y *yqRun) file(name string) error {
	in, err := y.open(name)
	if err != nil {
		return fmt.Errorf("open %s: %s", label(name), strings.ToLower(err.Error()))
	}
	decoder := yaml.NewDecoder(in)
	for index := 0; ; index++ {
		var node yaml.Node
		// An empty input still gives the expression a null to run on.
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) && index > 0 {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("bad file %s: %w", quote(name), err)
		}
		y.filter.Variables["$documentIndex"] = index
		if err := y.apply(&node); err != nil {
			return err
		}
	}
}

func (y *yqRun) apply(node *yaml.Node) error {
	order := y.filter.Order
	defer order.Forget()
	document, err := order.Document(node)
	if err != nil {
		return err
	}
	asJSON := strings.HasPrefix(y.format, "j")
	separate := y.printed && !y.unseparated && !asJSON
	for result, err := range y.filter.Run(y.ctx, document.Value) {
		if err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "error: "))
		}
		text, isText := result.(string)
		switch {
		case isText && y.unwrap:
			text += "\n"
		case asJSON:
			text = order.JSON(result, query.Style{Indent: strings.Repeat(" ", int(y.indent))}) + "\n"
		default:
			if text, err = document.YAML(result, int(y.indent), y.pretty); err != nil {
				return err
			}
		}
		if separate {
			y.print("---\n")
		}
		y.print(text)
		separate = false
		y.printed = true
		y.found = y.found || result != nil && result != false
	}
	return nil
}
