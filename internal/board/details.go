package board

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/observe"
	"oplab/internal/play"
)

// The most that is shown of one field's value, and of one owner's children.
const maxValue, maxChildren = 120, 8

// Detail is a closer look at a lane's object.
type Detail struct {
	UID, Name string
	Fields    []Field
	Children  []Sheet
}

// Field is a dotted path, and its value.
type Field struct{ Path, Value string }

func details(view *observe.View, lanes []*Lane, focus play.Focus) (all []Detail) {
	for _, lane := range lanes {
		if lane.root == nil {
			continue
		}
		detail := Detail{UID: string(lane.root.UID), Name: lane.Name}
		for _, path := range focus.Fields {
			if value, found, _ := unstructured.NestedFieldNoCopy(lane.root.Fields(), strings.Split(path, ".")...); found {
				detail.Fields = append(detail.Fields, Field{path, brief(value)})
			}
		}
		for _, child := range view.Dependents(lane.root.UID) {
			if focus.Children && child.Kind != "Pod" && len(detail.Children) < maxChildren {
				detail.Children = append(detail.Children, sheetOf(view, child))
			}
		}
		if len(detail.Fields)+len(detail.Children) > 0 {
			all = append(all, detail)
		}
	}
	return all
}

func brief(value any) string {
	text, isText := value.(string)
	if !isText {
		data, _ := json.Marshal(value) // It came from JSON.
		text = string(data)
	}
	if runes := []rune(text); len(runes) > maxValue {
		return string(runes[:maxValue]) + "…"
	}
	return text
}
