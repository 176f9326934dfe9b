package webtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Kubectl returns a function that runs the machine's own kubectl with a kubeconfig, and returns all that it prints.
func Kubectl(t testing.TB, kubeconfig string) func(args ...string) string {
	t.Helper()
	path, err := exec.LookPath("kubectl")
	if err != nil {
		Missing(t, "kubectl is not on PATH")
	}
	home := t.TempDir()
	configFile := filepath.Join(home, "config")
	Must(t, os.WriteFile(configFile, []byte(kubeconfig), 0o600))
	return func(args ...string) string {
		command := exec.CommandContext(t.Context(), path, args...)
		command.Env = []string{"HOME=" + home, "KUBECONFIG=" + configFile}
		output, _ := command.CombinedOutput() // A failure shows in the output.
		return string(output)
	}
}
