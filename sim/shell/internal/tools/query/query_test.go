package query

import "testing"

func TestFiltersKeepTheOrderOfKeys(t *testing.T) {
	for text, want := range map[string]string{
		`.`:            `{"z":1,"a":2}`,
		`.m = 3`:       `{"z":1,"a":2,"m":3}`,
		`{y: 1, b: 2}`: `{"y":1,"b":2}`,
		`[.[]]`:        `[1,2]`,
	} {
		order := NewOrder()
		filter, err := CompileJQ(text, World{Order: order})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		input, err := order.ParseJSON(`{"z": 1, "a": 2}`)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for result, err := range filter.Run(t.Context(), input) {
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			got += order.JSON(result, Style{})
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}
