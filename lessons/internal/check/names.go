package check

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/load"
)

// nameChecker finds misspelt kinds, fields and other names. Playing a step cannot find them, because a condition that
// cannot be evaluated is simply false, and a board leaves out whatever it cannot find.
type nameChecker struct {
	load.ErrorList
	lesson *engine.Lesson
	seen   *inventory
	// source is the lesson's YAML.
	source string
	// usedText holds the text of the lesson's shell lines and manifests.
	usedText string
	// at is the expression or the entry of a board that is being checked.
	at play.Word
}

// boardSource holds the entries of a board with their line numbers, which [play.BoardOptions] does not keep.
type boardSource struct{ Only, Fields []play.Word }

// checkNames compares the names in the variants that were played with all that was seen while they were played.
func checkNames(l *engine.Lesson, played []*engine.Variant, seen *inventory) error {
	data := l.Files[l.SourcePath()]
	var source struct{ Steps []struct{ Board boardSource } }
	if err := yaml.Unmarshal(data, &source); err != nil {
		return err
	}
	n := &nameChecker{
		ErrorList: load.ErrorList{Path: l.Path},
		lesson:    l,
		seen:      seen,
		source:    string(data),
		usedText:  scriptsAndManifests(l),
	}
	for _, v := range played {
		n.checkBoard(v.Board, source.Steps[v.Index].Board)
		load.Walk(v.Step, func(field any) {
			if e, is := field.(*play.Expression); is {
				n.checkExpression(*e)
			}
		})
	}
	return n.Err()
}

func scriptsAndManifests(l *engine.Lesson) string {
	texts := []string{l.Setup.Value}
	for _, step := range slices.Concat(l.Cases...) {
		load.Walk(step, func(field any) {
			if script, is := field.(*play.Script); is {
				texts = append(texts, script.Value)
			}
		})
	}
	for name, data := range l.Files {
		if name != l.SourcePath() && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			texts = append(texts, string(data))
		}
	}
	return strings.Join(texts, "\n")
}

// uses reports whether the lesson's shell lines or manifests contain a word. Such a word is not a misspelling,
// even if the cluster never has it: a lesson may show a kind that is not installed, or a field that is pruned.
func (n *nameChecker) uses(word string) bool {
	return regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(word) + `($|[^\w-])`).MatchString(n.usedText)
}

// report adds a mistake at the line that contains the name, because an expression may be several lines long.
func (n *nameChecker) report(name, format string, args ...any) {
	lines := strings.Split(n.source, "\n")
	pattern := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	line := n.at.Line
	for i := line; i <= len(lines); i++ {
		if i > n.at.Line && !strings.Contains(n.at.Value, strings.TrimSpace(lines[i-1])) {
			break // The expression has ended.
		}
		if pattern.MatchString(lines[i-1]) {
			line = i
			break
		}
	}
	n.Errorf(line, format, args...)
}

// checkKind reports an unknown kind. It returns every kind that has had the name during the lesson.
func (n *nameChecker) checkKind(name string) []observe.Kind {
	kinds := n.seen.named(name)
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: name})
	spellings := []string{name, singular.Resource, plural.Resource}
	if len(kinds) == 0 && !slices.ContainsFunc(spellings, n.uses) && !n.usesKind(name) {
		hint := suggest(name, n.seen.kindNames())
		n.report(name, "no kind called %q exists at any time in this lesson%s", name, hint)
	}
	return kinds
}

var kindLine = regexp.MustCompile(`kind"?: *"?(\w+)`)

// usesKind reports whether one of the lesson's manifests has the kind, in the singular or the plural.
func (n *nameChecker) usesKind(name string) bool {
	bare, _, qualified := strings.Cut(name, ".")
	for _, match := range kindLine.FindAllStringSubmatch(n.usedText, -1) {
		plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: match[1]})
		if strings.EqualFold(bare, match[1]) || strings.EqualFold(bare, plural.Resource) {
			return !qualified || n.uses(name[len(bare)+1:])
		}
	}
	return false
}

func (n *nameChecker) shapeOf(kinds ...observe.Kind) shape {
	s, err := n.seen.shapeOf(kinds...)
	if err != nil {
		n.Errorf(n.at.Line, "%v", err)
	}
	return s
}

// checkField reports an unknown field, and returns the field's shape.
// Where any key is allowed, it reports only a name that is very similar to a known key.
func (n *nameChecker) checkField(of shape, name string) shape {
	known := of.fieldNames()
	switch {
	case slices.Contains(known, name):
	case !of.closed():
		n.checkSpelling("key in "+of.path, name, known)
	case !of.custom || !n.uses(name):
		n.report(name, "%s has no field %q%s", of.path, name, suggest(name, known))
	}
	return of.field(name)
}

func (n *nameChecker) checkController(name string) {
	known := slices.AppendSeq(slices.Clone(load.Pausable), maps.Keys(n.seen.controllers))
	n.checkSpelling("controller", name, known)
}

// checkSpelling is for names that have no complete list. It reports a name that is very similar to a known one.
func (n *nameChecker) checkSpelling(what, name string, known []string) {
	if hint := suggest(name, known); hint != "" && !slices.Contains(known, name) && !n.uses(name) {
		n.report(name, "no %s is called %q at any time in this lesson%s", what, name, hint)
	}
}

// suggest returns the end of a message that offers the nearest of the known names, or "" if none is near.
func suggest(name string, known []string) string {
	limit := min(2, len(name)/3+1)
	nearest := ""
	for _, other := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
		if distance <= limit {
			nearest = other
			limit = distance - 1
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}
