package custom

import (
	"context"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource/tableconvertor"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/sim/internal/apiserver/registry"
)

// table prints a CRD's columns. Upstream would use the wall clock to turn dates into ages.
// So table asks upstream for the dates as strings, and works out the ages with the cluster's clock.
type table struct {
	asStrings []apiextensionsv1.CustomResourceColumnDefinition
	// dates holds the indexes of the date cells in a row. The name is at index 0.
	dates []int
}

func newTable(columns []apiextensionsv1.CustomResourceColumnDefinition) table {
	t := table{asStrings: slices.Clone(columns)}
	if len(columns) == 0 {
		t.asStrings = []apiextensionsv1.CustomResourceColumnDefinition{
			{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"},
		}
	}
	for i := range t.asStrings {
		if t.asStrings[i].Type == "date" {
			t.asStrings[i].Type = "string"
			t.dates = append(t.dates, i+1)
		}
	}
	return t
}

func (t table) ConvertToTable(ctx context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	// A convertor keeps state while it works, so clusters cannot share one.
	// Given a bad JSONPath, it still prints the columns before it, as Kubernetes does.
	convertor, _ := tableconvertor.New(t.asStrings)
	out, err := convertor.ConvertToTable(ctx, obj, options)
	if err != nil {
		return nil, err
	}
	for _, i := range t.dates {
		if i < len(out.ColumnDefinitions) {
			out.ColumnDefinitions[i].Type = "date"
		}
		for _, row := range out.Rows {
			if i < len(row.Cells) && row.Cells[i] != nil {
				row.Cells[i] = age(row.Cells[i].(string), registry.From(ctx).Now())
			}
		}
	}
	return out, nil
}

func age(date string, now time.Time) string {
	var then metav1.Time
	if err := then.UnmarshalQueryParameter(date); err != nil {
		return "<invalid>"
	}
	return registry.Age(then.Time, now)
}
