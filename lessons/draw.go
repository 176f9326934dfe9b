package lessons

import (
	"cmp"
	"regexp"

	"gopkg.in/yaml.v3"

	"oplab/internal/lesson/play"
)

var placeholder = regexp.MustCompile(`\(\(([a-z][a-zA-Z]*)\)\)`)

// expand gives a step a form for each of its cases, by reading it again with the case's values filled in.
func (f *file) expand(l *lesson) {
	var source struct{ Steps []yaml.Node }
	_ = yaml.Unmarshal(f.data, &source) // It has been read once without a mistake.
	for i, step := range l.Steps {
		forms, cases := []*form{}, &ids{file: f, near: step.ID.Line}
		for n, drawn := range step.Draw {
			cases.add(drawn.ID, "a case")
			var filled play.Step
			if err := f.fill(&source.Steps[i], n, drawn.With).Decode(&filled); err != nil {
				f.complain(drawn.ID.Line, "%v", err)
			} else {
				forms = append(forms, &form{Step: withCase(filled, filled.Draw[0])})
			}
		}
		if len(forms) == 0 {
			forms = append(forms, &form{Step: step})
		}
		var bare struct{ Lab yaml.Node }
		if _ = source.Steps[i].Decode(&bare); bare.Lab.Tag == "!!null" {
			f.complain(bare.Lab.Line, `"lab" needs a value; write "lab: {}" for one with no keys`)
		}
		l.Steps[i], l.forms = forms[0].Step, append(l.forms, forms)
	}
}

// fill copies a step's YAML with its nth case alone, and with each placeholder replaced.
func (f *file) fill(node *yaml.Node, n int, with map[string]string) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return f.fill(node.Alias, n, with)
	}
	filled := *node
	filled.Content = nil
	filled.Value = placeholder.ReplaceAllStringFunc(node.Value, func(found string) string {
		value, given := with[placeholder.FindStringSubmatch(found)[1]]
		if !given {
			f.complain(node.Line, `each case needs a value for %s, under "with"`, found)
		}
		return value
	})
	for i, child := range node.Content {
		if cases := cmp.Or(child.Alias, child); node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "draw" && n < len(cases.Content) {
			child = &yaml.Node{Kind: yaml.SequenceNode, Content: cases.Content[n : n+1]}
		}
		filled.Content = append(filled.Content, f.fill(child, n, with))
	}
	return &filled
}

func withCase(step play.Step, drawn play.Case) *play.Step {
	step.Draw, step.Case = nil, &play.Case{ID: drawn.ID, Setup: drawn.Setup}
	step.Goals = append(step.Goals, drawn.Goals...)
	step.Alternatives, step.Mistakes = append(step.Alternatives, drawn.Alternatives...), append(step.Mistakes, drawn.Mistakes...)
	if step.Solution = cmp.Or(drawn.Solution, step.Solution); !drawn.Done.Empty() {
		step.Done = drawn.Done
	}
	if drawn.Hints != nil {
		step.Hints = drawn.Hints
	}
	return &step
}
