package inspect

import (
	"cmp"
	"time"

	"oplab/internal/cluster/object"
)

// maxCauses bounds the walk back from an object. Origins could form a ring, since names are used again.
const maxCauses = 8

// Cause is one step on the way back from an object to what someone did: a sentence, and then a link or a command.
type Cause struct {
	Text    string
	Link    Link
	Command string
	At      time.Time
}

func (in inspector) causes(o *object.Object) (causes []Cause) {
	subject, trigger := "It", deedOf(o)
	for at := o; len(causes) < maxCauses; {
		origin := at.Origin
		if origin == nil || origin.Command == nil && origin.For.Name == "" {
			causes = append(causes, Cause{Text: subject + " came with the cluster."})
			break
		}
		if origin.Controller == "" {
			causes = append(causes, deedCause(subject+" was created", origin.Command))
			if trigger != nil && *trigger == *origin.Command {
				trigger = nil
			}
			break
		}
		if origin.For.Name == "" {
			causes = append(causes, Cause{Text: subject + " was created by " + origin.Controller + " as it started."})
			break
		}
		causes = append(causes, Cause{Text: subject + " was created by " + controllerName(origin.Controller) + ", for", Link: linkTo(origin.For), At: at.Created})
		if at, subject = origin.For.In(in), "That"; at == nil {
			causes = append(causes, Cause{Text: "That has since been deleted."})
			break
		}
	}
	if trigger != nil && trigger.By != object.Sharer && o.Origin.Controller != "" && (trigger.By != object.Lesson || causes[len(causes)-1].Command != "") {
		causes = append(causes, deedCause("This one was set off", trigger))
	}
	return append(causes, in.fate(o))
}

func deedOf(o *object.Object) *object.Command {
	if o.Origin == nil {
		return nil
	}
	return o.Origin.Command
}

func controllerName(name string) string { return "the controller " + name }

func deedCause(lead string, deed *object.Command) Cause {
	switch deed.By {
	case object.Learner:
		return Cause{Text: lead + " when you ran", Command: deed.Statement, At: deed.At}
	case object.Client:
		return Cause{Text: lead + " by " + doer(deed) + ", from outside the lab.", At: deed.At}
	}
	return Cause{Text: lead + " by " + doer(deed) + "."}
}

// doer never gives a lesson's own command, which may be the fault that the learner is to find.
func doer(deed *object.Command) string {
	return map[object.Actor]string{
		object.Learner: "you", object.Lesson: "the lesson", object.Sharer: "whoever shared this cluster", object.Client: cmp.Or(deed.Statement, "a program"),
	}[deed.By]
}

// fate says what its owner means for it.
func (in inspector) fate(o *object.Object) Cause {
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
