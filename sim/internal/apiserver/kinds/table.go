package kinds

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metatable "k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/sim/internal/apiserver/registry"
)

// column is one column of `kubectl get`.
type column[T any] struct {
	name string
	wide bool
	cell func(obj *T, now time.Time) any
}

func col[T any](name string, cell func(*T) any) column[T] {
	return column[T]{name: name, cell: func(obj *T, _ time.Time) any { return cell(obj) }}
}

// wide returns a column that only `-o wide` prints.
func wide[T any](name string, cell func(*T) any) column[T] {
	c := col(name, cell)
	c.wide = true
	return c
}

func nameColumn[T any]() column[T] {
	return col("Name", func(obj *T) any { return registry.Meta(untyped(obj)).GetName() })
}

func age[T any]() column[T] {
	return column[T]{name: "Age", cell: func(obj *T, now time.Time) any {
		return registry.Age(registry.Meta(untyped(obj)).GetCreationTimestamp().Time, now)
	}}
}

func createdAt[T any]() column[T] {
	return col("Created At", func(obj *T) any {
		return registry.Meta(untyped(obj)).GetCreationTimestamp().UTC().Format(time.RFC3339)
	})
}

// table prints a kind. The first column is the name, unless the kind has its own column called Name.
type table[T any] []column[T]

func (t table[T]) ConvertToTable(ctx context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	if !slices.ContainsFunc(t, func(c column[T]) bool { return c.name == "Name" }) {
		t = append(table[T]{nameColumn[T]()}, t...)
	}
	out := &metav1.Table{}
	if list, err := meta.ListAccessor(obj); err == nil {
		out.ResourceVersion = list.GetResourceVersion()
		out.Continue = list.GetContinue()
		out.RemainingItemCount = list.GetRemainingItemCount()
	} else {
		out.ResourceVersion = registry.Meta(obj).GetResourceVersion()
	}
	if asked, _ := options.(*metav1.TableOptions); asked == nil || !asked.NoHeaders {
		out.ColumnDefinitions = t.headers()
	}
	now := registry.From(ctx).Now()
	row := func(item runtime.Object, _ metav1.Object, _, _ string) ([]any, error) {
		cells := make([]any, len(t))
		for i, c := range t {
			cells[i] = c.cell(typed[T](item), now)
		}
		return cells, nil
	}
	var err error
	out.Rows, err = metatable.MetaToTableRow(obj, row)
	return out, err
}

func (t table[T]) headers() []metav1.TableColumnDefinition {
	headers := make([]metav1.TableColumnDefinition, len(t))
	for i, c := range t {
		headers[i] = metav1.TableColumnDefinition{Name: c.name, Type: "string"}
		if c.name == "Name" {
			headers[i].Format = "name"
		}
		if c.wide {
			headers[i].Priority = 1
		}
	}
	return headers
}

// joined lists items with commas between them. If there are none, it returns the argument empty.
func joined[E any](items []E, empty string, text func(E) string) string {
	if len(items) == 0 {
		return empty
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ",")
}

// firstThree lists the first three items and counts the rest.
func firstThree(items []string, empty string) string {
	const shown = 3
	text := joined(items[:min(len(items), shown)], empty, func(s string) string { return s })
	if len(items) > shown {
		text += " + " + strconv.Itoa(len(items)-shown) + " more..."
	}
	return text
}

// lastTrue returns the type of the last condition that is true and has one of the types.
// If there is no such condition, it returns the argument none.
func lastTrue(conditions []metav1.Condition, none string, types ...string) string {
	for _, condition := range slices.Backward(conditions) {
		if condition.Status == metav1.ConditionTrue && slices.Contains(types, condition.Type) {
			return condition.Type
		}
	}
	return none
}
