package check

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/load"
)

// shownCommandTime is how long a command from the text may run. A command that is still running then, such as
// kubectl logs -f, counts as working.
const shownCommandTime = 10 * time.Minute

// Inline code is treated as a command if it has a tool, a verb and an argument, and no placeholder such as NAME.
var (
	inlineCommand = regexp.MustCompile(`^(kubectl|helm) \S+ \S|^curl \S`)
	placeholder   = regexp.MustCompile(`(^|[ /=])(KIND|NAME|NAMESPACE|POD|FILE|FIELD|GROUP|PATH|URL)\b|…|\.\.\.`)
)

// shownCommand is a command in a step's text, which a learner may copy into the terminal.
type shownCommand struct {
	prose.Code
	line int
	// result is from the latest try, or nil.
	result *play.Result
}

// worked reports whether the latest try did what the text says, which may be to fail.
func (s *shownCommand) worked() bool {
	return s.result != nil && (s.result.Outcome == play.Failed) == s.Fails
}

func shownCommands(step *play.Step) (commands []*shownCommand) {
	var scripts []string
	load.Walk(step, func(field any) {
		switch field := field.(type) {
		case *play.Script:
			scripts = append(scripts, field.Value)
		case *play.Prose:
			for _, code := range field.Code {
				isCommand := inlineCommand.MatchString(code.Text) && !placeholder.MatchString(code.Text)
				// The inline commands under "Go deeper" are for a real cluster.
				if !code.Inline || isCommand && field != &step.Deeper {
					commands = append(commands, &shownCommand{Code: code, line: field.Line})
				}
			}
		}
	})
	// Inline code that quotes one of the step's own lines is checked with that line, which may be meant to fail.
	commands = slices.DeleteFunc(commands, func(s *shownCommand) bool {
		quotes := func(script string) bool { return strings.Contains(script, s.Text) }
		return s.Inline && slices.ContainsFunc(scripts, quotes)
	})
	for _, reminder := range step.Remember {
		commands = append(commands, &shownCommand{Code: prose.Code{Text: reminder.Run.Value}, line: reminder.Run.Line})
	}
	return commands
}

// checkShownCommands runs the commands in the text in order, with the learner's files. A command that does not work
// gets two more tries: after the solution, in case it needs the task done, and alone, in case another command broke it.
func (c stepChecker) checkShownCommands() {
	commands := shownCommands(c.step.Step)
	commands = c.tryCommands("before the text's commands", doNothing, commands)
	commands = c.tryCommands("the solution, before the text's commands", solveWith(c.step.Solution), commands)
	for _, s := range commands {
		c.tryCommands("before one command", doNothing, []*shownCommand{s})
		switch {
		case s.worked():
		case s.Fails:
			c.fail(s.line, "a command in this text is meant to fail, but ran\n%s", outputTail(s.result))
		default:
			c.fail(s.line, "a command in this text fails\n%s", outputTail(s.result))
		}
	}
}

// tryCommands calls prepare on a new run, types the commands in order, and returns those that did not work.
func (c stepChecker) tryCommands(title string, prepare func(engine.Driver), commands []*shownCommand) []*shownCommand {
	if len(commands) == 0 {
		return nil
	}
	c.try(title, prepare, func(d engine.Driver) {
		for _, s := range commands {
			s.result = d.Type(s.Text, shownCommandTime)
			c.log("a command in the text", engine.Transcript(s.result))
		}
	})
	return slices.DeleteFunc(commands, (*shownCommand).worked)
}
