package lessons

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// nameChecker finds misspelt kinds, fields and other names. The runs alone cannot, because a condition that
// cannot be evaluated is just false, and a board simply does not draw what it cannot find.
type nameChecker struct {
	*file
	lesson *lesson
	seen   *inventory
	// own is the text of the lesson's shell lines and manifests.
	own string
	// at is the expression or the board's entry that is being checked.
	at play.Word
}

// boardSource has the lines of a board's entries, which [play.Focus] does not keep.
type boardSource struct{ Only, Fields []play.Word }

// checkNames checks the first steps of a lesson against all that their runs have seen.
func checkNames(l *lesson, steps int, seen *inventory) error {
	f := &file{name: l.path, data: l.files[inHome(l.source)]}
	n := &nameChecker{file: f, lesson: l, seen: seen, own: l.linesAndManifests()}
	var source struct{ Steps []struct{ Board boardSource } }
	if err := yaml.Unmarshal(n.data, &source); err != nil {
		return err
	}
	for index, forms := range l.forms[:steps] {
		for _, form := range forms {
			if _, err := form.start(); err != nil {
				continue // This task of an exam has not been played.
			}
			n.checkBoard(form.Board, source.Steps[index].Board)
			walk(reflect.ValueOf(form.Step), func(field any) {
				if e, is := field.(*play.Expression); is {
					n.checkExpression(*e)
				}
			})
		}
	}
	return n.err()
}

func (l *lesson) linesAndManifests() string {
	texts := []string{l.Setup.Value}
	for _, form := range slices.Concat(l.forms...) {
		walk(reflect.ValueOf(form.Step), func(field any) {
			if script, is := field.(*play.Script); is {
				texts = append(texts, script.Value)
			}
		})
	}
	for name, data := range l.files {
		if name != inHome(l.source) && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			texts = append(texts, string(data))
		}
	}
	return strings.Join(texts, "\n")
}

// uses reports whether the lesson's shell lines or manifests have a word. Such a word is meant, even if the cluster
// never has it: a lesson may show a kind that is not installed, or a field that is pruned.
func (n *nameChecker) uses(word string) bool {
	return regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(word) + `($|[^\w-])`).MatchString(n.own)
}

// report gives the line that has the name, since an expression may take several.
func (n *nameChecker) report(name, format string, args ...any) {
	lines := strings.Split(string(n.data), "\n")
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
	n.complain(line, format, args...)
}

// checkKind returns the kinds that a name has meant.
func (n *nameChecker) checkKind(name string) []observe.Kind {
	kinds := n.seen.named(name)
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: name})
	spellings := []string{name, singular.Resource, plural.Resource}
	if len(kinds) == 0 && !slices.ContainsFunc(spellings, n.uses) && !n.usesKind(name) {
		n.report(name, "no kind called %q exists at any time in this lesson%s", name, suggest(name, n.seen.kindNames()))
	}
	return kinds
}

var kindLine = regexp.MustCompile(`kind"?: *"?(\w+)`)

// usesKind reports whether one of the lesson's manifests has the kind, in the singular or the plural.
func (n *nameChecker) usesKind(name string) bool {
	bare, _, qualified := strings.Cut(name, ".")
	for _, match := range kindLine.FindAllStringSubmatch(n.own, -1) {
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
		n.complain(n.at.Line, "%v", err)
	}
	return s
}

// checkField returns the shape of a value's field. Where any key is allowed, only a near miss is reported.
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
	n.checkSpelling("controller", name, slices.AppendSeq(slices.Clone(pausable), maps.Keys(n.seen.controllers)))
}

// checkSpelling is for names of which there is no complete list. It reports one that is nearly a known name.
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
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other)); distance <= limit {
			nearest, limit = other, distance-1
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}
