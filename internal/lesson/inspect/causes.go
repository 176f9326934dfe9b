package inspect

import (
	"cmp"
	"time"

	"oplab/internal/cluster/object"
)

// maxCauses limits how many causes are followed. Causes could form a cycle, because names are reused.
const maxCauses = 8

// Cause is one link in the chain from an object back to a person's action: a sentence, and then a link or a command.
type Cause struct {
	Text    string
	Link    Link
	Command string
	At      time.Time
}

// causesOf explains why an object exists.
func causesOf(in inspector, o *object.Object) (causes []Cause) {
	subject := "It"
	trigger := commandOf(o)
	for at := o; len(causes) < maxCauses; {
		origin := at.Origin
		if origin == nil || origin.Command == nil && origin.For.Name == "" {
			causes = append(causes, Cause{Text: subject + " came with the cluster."})
			break
		}
		if origin.Controller == "" {
			causes = append(causes, commandCause(subject+" was created", origin.Command))
			if trigger != nil && *trigger == *origin.Command {
				trigger = nil
			}
			break
		}
		if origin.For.Name == "" {
			causes = append(causes, Cause{Text: subject + " was created by " + origin.Controller + " as it started."})
			break
		}
		causes = append(causes, Cause{
			Text: subject + " was created by " + controllerName(origin.Controller) + ", for",
			Link: linkTo(origin.For),
			At:   at.Created,
		})
		subject = "That"
		at = origin.For.In(in)
		if at == nil {
			causes = append(causes, Cause{Text: "That has since been deleted."})
			break
		}
	}
	if trigger != nil && trigger.By != object.Sharer && o.Origin.Controller != "" {
		// The lesson is named as the trigger only if the chain ends in a command of the learner's.
		if trigger.By != object.Lesson || causes[len(causes)-1].Command != "" {
			causes = append(causes, commandCause("This one was set off", trigger))
		}
	}
	return append(causes, ownership(in, o))
}

func commandOf(o *object.Object) *object.Command {
	if o.Origin == nil {
		return nil
	}
	return o.Origin.Command
}

func controllerName(name string) string { return "the controller " + name }

func commandCause(lead string, command *object.Command) Cause {
	switch command.By {
	case object.Learner:
		return Cause{Text: lead + " when you ran", Command: command.Statement, At: command.At}
	case object.Client:
		return Cause{Text: lead + " by " + actorName(command) + ", from outside the lab.", At: command.At}
	}
	return Cause{Text: lead + " by " + actorName(command) + "."}
}

// actorName names who ran a command. It never shows a lesson's command, which may be the fault that the learner has
// to find.
func actorName(command *object.Command) string {
	switch command.By {
	case object.Learner:
		return "you"
	case object.Lesson:
		return "the lesson"
	case object.Sharer:
		return "whoever shared this cluster"
	case object.Client:
		return cmp.Or(command.Statement, "a program")
	}
	return ""
}

// ownership says whether the garbage collector deletes an object together with an owner.
func ownership(in inspector, o *object.Object) Cause {
	switch owners := in.ownersOf(o); {
	case len(owners) > 0 && o.Origin != nil && owners[0].Names(o.Origin.For):
		return Cause{Text: "It goes when its owner does."}
	case len(owners) > 0:
		return Cause{Text: "It goes when its owner does:", Link: linkTo(owners[0])}
	case o.Origin != nil && o.Origin.Controller != "":
		return Cause{Text: "Nothing owns it, so the garbage collector leaves it alone."}
	}
	return Cause{Text: "Nothing owns it."}
}
