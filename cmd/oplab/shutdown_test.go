package main

import (
	"database/sql"
	"net/http/cookiejar"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAFailedLastSaveIsInTheLogAndTheExitStatus(t *testing.T) {
	data, dir := t.TempDir(), t.TempDir()
	saveLesson(t, dir, ownLesson)
	jar, _ := cookiejar.New(nil)
	server := startServer(t, jar, "--data", data, "--lessons", dir)

	// The database refuses every saved lesson, as it does on a full disk.
	db, err := sql.Open("sqlite", filepath.Join(data, "oplab.db")+"?_pragma=busy_timeout(5000)")
	must(t, err)
	_, err = db.ExecContext(t.Context(),
		`CREATE TRIGGER no_room BEFORE INSERT ON lessons BEGIN SELECT raise(ABORT, 'no room'); END`)
	must(t, err)
	must(t, db.Close())

	server.checkPage("lessons/mine/two", "The second")
	server.enter("kubectl create configmap b", "b created")
	must(t, server.Process.Signal(syscall.SIGTERM))
	var log strings.Builder
	for server.log.Scan() {
		log.WriteString(server.log.Text() + "\n")
	}
	_ = server.Wait() // The status is checked below.
	status := server.ProcessState.ExitCode()
	if status != 1 || !strings.Contains(log.String(), "1 learner could not be saved") {
		t.Errorf("the status is %d, and the log ends with:\n%s", status, &log)
	}
}
