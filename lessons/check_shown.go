package lessons

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
)

// followTime is how long a shown command is watched. One that is still going then, such as logs -f, has run.
const followTime = 10 * time.Minute

var (
	// A span of code is a command if it has a tool, a verb and more, and nothing that stands in for a name.
	spanCommand = regexp.MustCompile(`^(kubectl|helm) \S+ \S|^curl \S`)
	standIn     = regexp.MustCompile(`(^|[ /=])(KIND|NAME|NAMESPACE|POD|FILE|FIELD|GROUP|PATH|URL)\b|…|\.\.\.`)
)

// shown is a command in a step's text.
type shown struct {
	prose.Code
	line   int
	result *play.Result
}

func (s *shown) ran() bool { return s.result != nil && (s.result.Outcome == play.Failed) == s.Fails }

func shownIn(step *play.Step) (all []*shown) {
	var scripts []string
	walk(reflect.ValueOf(step), func(field any) {
		switch field := field.(type) {
		case *play.Script:
			scripts = append(scripts, field.Value)
		case *play.Prose:
			for _, code := range field.Code {
				// Go deeper speaks of a real cluster.
				if !code.Inline || field != &step.Deeper && spanCommand.MatchString(code.Text) && !standIn.MatchString(code.Text) {
					all = append(all, &shown{Code: code, line: field.Line})
				}
			}
		}
	})
	// A span that quotes one of the step's own lines is checked with that line, which may be meant to fail.
	all = slices.DeleteFunc(all, func(s *shown) bool {
		return s.Inline && slices.ContainsFunc(scripts, func(script string) bool { return strings.Contains(script, s.Text) })
	})
	for _, reminder := range step.Remember {
		all = append(all, &shown{Code: prose.Code{Text: reminder.Run.Value}, line: reminder.Run.Line})
	}
	return all
}

// checkShown runs the text's commands in order, on the learner's own files. One that does not run then
// may need the task done first, or may have been undone by an earlier one, so it gets two more tries.
func (t *trial) checkShown() {
	left := shownIn(t.Step)
	try := func(title string, first func(*run), commands ...*shown) {
		if len(commands) > 0 {
			t.attempt(title, first, func(r *run) { t.typeIn(r, commands) })
		}
	}
	try("before the text's commands", func(*run) {}, left...)
	left = slices.DeleteFunc(left, (*shown).ran)
	try("the solution, before the text's commands", func(r *run) { r.solve(t.Solution) }, left...)
	for _, command := range slices.DeleteFunc(left, (*shown).ran) {
		if try("before one command", func(*run) {}, command); !command.ran() {
			t.fail(command.line, "a command in this text %s\n%s",
				map[bool]string{true: "is meant to fail, but ran", false: "fails"}[command.Fails], tail(typescript(command.result)))
		}
	}
}

func (t *trial) typeIn(r *run, commands []*shown) {
	for _, s := range commands {
		c := &command{result: &play.Result{}, ofStep: true}
		if t.Lab != nil {
			c.files = r.Home()
		}
		r.execute(c, s.Text)
		r.settleWithin(followTime)
		r.Close()
		s.result = c.result
		t.note("a command in the text", typescript(c.result))
	}
}
