package outline

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"oplab/sim/internal/fidelity"
)

// commonShapes are the shapes that any file may use.
var commonShapes = map[string]string{
	"condition": `type*: Which fact this is, such as Ready.
status* (True|False|Unknown): Whether it holds.
reason: Why, in one word for programs.
message: Why, for people.
lastTransitionTime time: When the status last changed.
observedGeneration int: The metadata.generation that it was worked out for. A lower one means that it is out of date.`,
	"selector": `matchLabels map: Labels that must all be there, with these values.
matchExpressions []: Further tests, which must all pass.
  key*: The label to test.
  operator*: In, NotIn, Exists or DoesNotExist.
  values []: The values for In and NotIn.`,
	"secretKey": `name*: A Secret in the same namespace.
key: The entry in it.`,
	"named": `name*: Its name.`,
}

var types = map[string]fields{
	"int": {"type": "integer"}, "int32": {"type": "integer", "format": "int32"}, "bool": {"type": "boolean"},
	"time": {"type": "string", "format": "date-time"}, "bytes": {"type": "string", "format": "byte"},
	"intstr": {"x-kubernetes-int-or-string": true},
	"map":    {"type": "object", "additionalProperties": fields{"type": "string"}},
	"open":   {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
}

// keywords maps the first character of a modifier such as >=1 to the schema's keyword for its value.
var keywords = map[byte]string{'=': "default", '>': "minimum", '<': "maximum"}

var (
	fieldLine = regexp.MustCompile(`^([\w-]+)(\*?)(.*?): (.+)$`)
	modifier  = regexp.MustCompile(`\[\]|\(.*?\)|!".*?"|\S+`)
)

// uncheckedFields has the description of the fields on a line that starts with ~ or with =.
var uncheckedFields = map[string]string{
	"~": "An advanced field. The lab stores it unchecked, and does not simulate it.",
	"=": "An advanced field. The lab stores it unchecked, and it changes nothing that you can see here.",
}

// addFields gives an object's schema the fields of an outline, and records in simulated which of them are acted on.
func (f File) addFields(object fields, simulated *fidelity.Field, outline []string) error {
	object["type"] = "object"
	if object["properties"] == nil {
		object["properties"] = fields{}
	}
	properties := object["properties"].(fields)
	for len(outline) > 0 {
		line := outline[0]
		outline = outline[1:]
		var nested []string
		for len(outline) > 0 && strings.HasPrefix(outline[0], "  ") {
			nested = append(nested, outline[0][2:])
			outline = outline[1:]
		}
		if mark, names, _ := strings.Cut(line, " "); uncheckedFields[mark] != "" {
			for name := range strings.FieldsSeq(names) {
				properties[name] = fields{
					"description":                          uncheckedFields[mark],
					"x-kubernetes-preserve-unknown-fields": true,
				}
				simulated.Add(name).Ignored = mark == "~"
			}
			continue
		}
		match := fieldLine.FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("%q is not a field", line)
		}
		child := simulated.Add(match[1])
		field, err := f.readField(child, modifier.FindAllString(match[3], -1), nested)
		if err != nil {
			return fmt.Errorf("%s: %w", match[1], err)
		}
		field["description"] = match[4]
		if child.Ignored {
			field["description"] = match[4] + " The lab does not simulate this field."
		}
		properties[match[1]] = field
		if match[2] != "" {
			required, _ := object["required"].([]string)
			object["required"] = append(required, match[1])
		}
	}
	return nil
}

func (f File) readField(simulated *fidelity.Field, modifiers, nested []string) (field fields, err error) {
	if len(modifiers) > 0 && modifiers[0] == "[]" {
		items, err := f.readField(simulated, modifiers[1:], nested)
		return fields{"type": "array", "items": items}, err
	}
	field = fields{"type": "string"}
	for _, m := range modifiers {
		var value any
		switch shape := cmp.Or(f.Shapes[m[1:]], commonShapes[m[1:]]); {
		case types[m] != nil:
			delete(field, "type")
			maps.Copy(field, types[m])
		case m[0] == '@' && shape != "":
			nested = append(lines(shape), nested...)
		case m == "~":
			simulated.Ignored = true
		case strings.HasPrefix(m, "~("):
			simulated.IgnoredValues = strings.Split(m[2:len(m)-1], "|")
		case m[0] == '(':
			field["enum"] = strings.Split(m[1:len(m)-1], "|")
		case m[0] == '!':
			field["x-kubernetes-validations"] = []fields{{"rule": "self == oldSelf", "message": m[2 : len(m)-1]}}
		case strings.ContainsAny(m[:1], "=<>") && yaml.Unmarshal([]byte(strings.TrimLeft(m, "=<>")), &value) == nil:
			field[keywords[m[0]]] = value
		default:
			return nil, fmt.Errorf("%q is no type, shape or rule", m)
		}
	}
	if nested != nil {
		err = f.addFields(field, simulated, nested)
	}
	return field, err
}
