package words

import "testing"

func TestPhrases(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Count(0, "pod"), "0 pods"},
		{Count(1, "pod"), "1 pod"},
		{Name([]string{"web"}, "pod"), "web"},
		{Name([]string{"web", "db"}, "pod"), "2 pods"},
		{And(nil), ""},
		{And([]string{"a"}), "a"},
		{Or([]string{"a", "b", "c"}), "a, b or c"},
		{Cut("café", 4), "café"},
		{Cut("cafés", 4), "café…"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
