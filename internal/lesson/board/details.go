package board

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

const (
	// maxValue is how many characters of a field's value are shown.
	maxValue = 120
	// maxChildren is how many of an owner's children are shown.
	maxChildren = 8
)

// Field is a dotted path, and its value.
type Field struct{ Path, Value string }

// HasDetails reports whether the lane has any of the fields or children that the step asks to show.
func (l *Lane) HasDetails() bool { return len(l.Fields)+len(l.Children) > 0 }

func (l *Lane) addDetails(view *observe.View, focus play.BoardOptions) {
	if l.root == nil {
		return
	}
	for _, path := range focus.Fields {
		if value, found, _ := unstructured.NestedFieldNoCopy(l.root.Fields(), strings.Split(path, ".")...); found {
			l.Fields = append(l.Fields, Field{path, brief(value)})
		}
	}
	if !focus.Children {
		return
	}
	for _, child := range view.Dependents(l.root.UID) {
		if child.Kind != "Pod" && len(l.Children) < maxChildren {
			l.Children = append(l.Children, sheetOf(view, child))
		}
	}
}

func brief(value any) string {
	text, isText := value.(string)
	if !isText {
		data, _ := json.Marshal(value) // It came from JSON.
		text = string(data)
	}
	return words.Cut(text, maxValue)
}
