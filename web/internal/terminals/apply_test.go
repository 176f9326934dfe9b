package terminals

import (
	"testing"

	"oplab/internal/terminal/memfs"
)

func TestApplyLineNamesTheFileAsOneArgument(t *testing.T) {
	for _, test := range []struct{ dir, file, want string }{
		{memfs.Home, "a.yaml", "kubectl apply -f a.yaml"},
		{"/tmp", "a.yaml", "kubectl apply -f " + memfs.Home + "/a.yaml"},
		{memfs.Home, "my file.yaml", "kubectl apply -f 'my file.yaml'"},
		{memfs.Home, "-", "kubectl apply -f " + memfs.Home + "/-"},
		{memfs.Home, "a,b.yaml", `kubectl apply -f '"a,b.yaml"'`},
		{
			memfs.Home, "snack.star",
			"kubectl create configmap snack-operator -n snack-system --from-file=operator.star=snack.star " +
				"--dry-run=client -o yaml | kubectl apply -f -",
		},
	} {
		if got := applyLine(test.dir, test.file); got != test.want {
			t.Errorf("applyLine(%q, %q) = %q, want %q", test.dir, test.file, got, test.want)
		}
	}
}
