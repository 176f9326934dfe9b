package load

import (
	"cmp"
	"regexp"

	"gopkg.in/yaml.v3"

	"oplab/internal/lesson/play"
)

// placeholder matches ((name)), which each case of a step replaces with its own value.
var placeholder = regexp.MustCompile(`\(\(([a-z][a-zA-Z]*)\)\)`)

// expandCases fills in [Lesson.Cases]. For each case, it decodes the step's YAML again with the case's values.
func expandCases(f *file, l *Lesson) {
	var source struct{ Steps []yaml.Node }
	_ = yaml.Unmarshal(f.data, &source) // The file has already been decoded without an error.
	for i, step := range l.Steps {
		node := &source.Steps[i]
		var cases []*play.Step
		ids := &idSet{file: f, line: step.ID.Line}
		for n, c := range step.Draw {
			ids.add(c.ID, "a case")
			var filled play.Step
			if err := fillIn(f, node, n, c.With).Decode(&filled); err != nil {
				f.Errorf(c.ID.Line, "%v", err)
				continue
			}
			cases = append(cases, mergeCase(filled, filled.Draw[0]))
		}
		if len(cases) == 0 {
			cases = []*play.Step{step}
		}
		reportEmptyLab(f, node)
		l.Steps[i] = cases[0]
		l.Cases = append(l.Cases, cases)
	}
}

// reportEmptyLab reports "lab:" with no value, which would be decoded as a step with no lab.
func reportEmptyLab(f *file, step *yaml.Node) {
	var keys struct{ Lab yaml.Node }
	_ = step.Decode(&keys) // The step has already been decoded without an error.
	if keys.Lab.Tag == "!!null" {
		f.Errorf(keys.Lab.Line, `"lab" needs a value; write "lab: {}" for one with no keys`)
	}
}

// fillIn returns a copy of a step's YAML that has only its nth case, and has values in place of the placeholders.
func fillIn(f *file, node *yaml.Node, n int, values map[string]string) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return fillIn(f, node.Alias, n, values)
	}
	filled := *node
	filled.Content = nil
	filled.Value = placeholder.ReplaceAllStringFunc(node.Value, func(match string) string {
		value, given := values[placeholder.FindStringSubmatch(match)[1]]
		if !given {
			f.Errorf(node.Line, `each case needs a value for %s, under "with"`, match)
		}
		return value
	})
	for i, child := range node.Content {
		// The content of a mapping alternates between keys and values.
		isDraw := node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "draw"
		if cases := cmp.Or(child.Alias, child).Content; isDraw && n < len(cases) {
			child = &yaml.Node{Kind: yaml.SequenceNode, Content: cases[n : n+1]}
		}
		filled.Content = append(filled.Content, fillIn(f, child, n, values))
	}
	return &filled
}

// mergeCase returns a step with a case's keys added to its own, or put in their place.
func mergeCase(step play.Step, c play.Case) *play.Step {
	step.Draw = nil
	step.Case = &play.Case{ID: c.ID, Setup: c.Setup}
	step.Goals = append(step.Goals, c.Goals...)
	step.Alternatives = append(step.Alternatives, c.Alternatives...)
	step.Mistakes = append(step.Mistakes, c.Mistakes...)
	step.Solution = cmp.Or(c.Solution, step.Solution)
	if !c.Done.Empty() {
		step.Done = c.Done
	}
	if c.Hints != nil {
		step.Hints = c.Hints
	}
	return &step
}
