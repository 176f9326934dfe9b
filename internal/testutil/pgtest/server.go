package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/client-go/util/cert"
)

// Server is a PostgreSQL server for one test, which the test may stop. It listens on loopback, with and without TLS.
type Server struct {
	URL string
	// Authority is the PEM certificate of the authority that signed the server's certificate.
	Authority []byte

	t        testing.TB
	bin, dir string
	running  bool
}

// NewServer starts a server from Debian's package, and removes it when the test ends.
// It skips the test under -short. Without the package it skips the test too, except in CI.
func NewServer(t testing.TB) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("starting a PostgreSQL server is slow")
	}
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // The pattern is valid.
	if len(installed) == 0 {
		skipOrFail(t, "PostgreSQL is not installed")
	}
	// The chain is the server's certificate, followed by that of a new authority.
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	certificates, err := cert.ParseCertsPEM(chain)
	must(t, err)
	authority, err := cert.EncodeCertificates(certificates[1])
	must(t, err)

	port := freePort(t)
	s := &Server{
		URL: fmt.Sprintf("postgres://lab@127.0.0.1:%d/postgres", port), Authority: authority,
		t: t, bin: installed[len(installed)-1],
	}
	s.dir = folderWith(t, map[string]string{"chain.pem": string(chain), "key.pem": string(key)})
	s.run("initdb", "--username", "lab", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync")
	settings := fmt.Sprintf(`listen_addresses = '127.0.0.1'
		port = %d
		unix_socket_directories = ''
		ssl = on
		ssl_cert_file = '../chain.pem'
		ssl_key_file = '../key.pem'
		fsync = off # No test stops the machine itself.
	`, port)
	must(t, os.WriteFile(filepath.Join(s.dir, "data", "postgresql.auto.conf"), []byte(settings), 0o600))
	s.Start()
	t.Cleanup(func() {
		if s.running {
			s.Stop("immediate")
		}
	})
	return s
}

// Start returns once the server accepts connections.
func (s *Server) Start() {
	s.run("pg_ctl", "start", "--log", "log")
	s.running = true
}

// Stop stops the server in one of pg_ctl's modes. "fast" is a clean shutdown, and "immediate" is like a crash.
func (s *Server) Stop(mode string) {
	s.run("pg_ctl", "stop", "--mode", mode)
	s.running = false
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	run(s.t, s.dir, append([]string{filepath.Join(s.bin, program), "-D", "data"}, args...)...)
}

// run runs a program in a folder. PostgreSQL and PgBouncer refuse to run as root, so under root it runs them as the
// user postgres.
func run(t testing.TB, dir string, line ...string) {
	t.Helper()
	if os.Geteuid() == 0 {
		line = append([]string{"runuser", "-u", "postgres", "--"}, line...)
	}
	cmd := exec.CommandContext(context.Background(), line[0], line[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// folderWith returns a temporary folder with some files, all of which belong to the user that run uses.
func folderWith(t testing.TB, files map[string]string) string {
	dir, err := os.MkdirTemp("", "pgtest") // No other user could reach a folder from t.TempDir.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if os.Geteuid() == 0 {
		must(t, exec.CommandContext(t.Context(), "chown", "-R", "postgres", dir).Run())
	}
	return dir
}

func listen(t testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	return listener
}

func freePort(t testing.TB) int {
	listener := listen(t)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
