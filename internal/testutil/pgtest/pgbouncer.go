package pgtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const pgBouncer = "/usr/sbin/pgbouncer"

// ThroughPgBouncer starts Debian's PgBouncer in front of a database, and returns its URL. mode is PgBouncer's
// pool_mode, and its other settings are the defaults.
func ThroughPgBouncer(t testing.TB, database, mode string) string {
	t.Helper()
	if _, err := os.Stat(pgBouncer); err != nil {
		skipOrFail(t, "PgBouncer is not installed")
	}
	config, err := pgx.ParseConfig(database)
	must(t, err)
	port := freePort(t)
	dir := folderWith(t, map[string]string{"pgbouncer.ini": strings.Join([]string{
		"[databases]",
		fmt.Sprintf("lab = host=%s port=%d dbname=%s user=%s", config.Host, config.Port, config.Database, config.User),
		"[pgbouncer]",
		"listen_addr = 127.0.0.1",
		"listen_port = " + strconv.Itoa(port),
		"unix_socket_dir =",
		"auth_type = any",
		"pool_mode = " + mode,
		"logfile = log",
		"pidfile = pid",
	}, "\n")})
	run(t, dir, pgBouncer, "--daemon", "pgbouncer.ini")

	var pid int
	for deadline := time.Now().Add(time.Minute); pid == 0; time.Sleep(10 * time.Millisecond) {
		log, _ := os.ReadFile(filepath.Join(dir, "log")) // The files may not exist yet.
		if text, _ := os.ReadFile(filepath.Join(dir, "pid")); strings.Contains(string(log), "process up") {
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		}
		if time.Now().After(deadline) {
			t.Fatalf("PgBouncer did not start:\n%s", log)
		}
	}
	process, err := os.FindProcess(pid)
	must(t, err)
	t.Cleanup(func() { must(t, process.Kill()) })
	return fmt.Sprintf("postgres://lab@127.0.0.1:%d/lab", port)
}
