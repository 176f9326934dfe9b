//go:build unix

package main

import (
	"net/http/cookiejar"
	"syscall"
	"testing"

	"oplab/internal/testutil/pgtest"
)

func TestAReplicaThatFrozeStillSavesItsWork(t *testing.T) {
	dir := t.TempDir()
	database := pgtest.New(t)
	saveLesson(t, dir, ownLesson)
	relay := pgtest.NewRelay(t, database)
	frozen := startServer(t, nil, "--data", relay.URL, "--lessons", dir, "--teacher-key", "k").discardLog()
	successor := startServer(t, nil, "--data", database, "--lessons", dir, "--teacher-key", "k").discardLog()
	looks, _ := cookiejar.New(nil)
	works, _ := cookiejar.New(nil)
	for _, jar := range []*cookiejar.Jar{looks, works} {
		frozen.as(jar).checkPage("lessons/mine/two", "The second")
		frozen.as(jar).enter("echo $((6*7))", "42")
	}
	relay.Cut()
	for _, jar := range []*cookiejar.Jar{looks, works} {
		frozen.as(jar).enter("kubectl create configmap unsaved", "unsaved created")
	}
	must(t, frozen.Process.Signal(syscall.SIGSTOP))
	successor.as(looks).checkPage("lessons/mine/two", "The second")
	successor.as(works).checkPage("lessons/mine/two", "The second")
	successor.as(works).enter("kubectl create configmap later", "later created")

	relay.Restore()
	must(t, frozen.Process.Signal(syscall.SIGCONT))
	must(t, frozen.Process.Signal(syscall.SIGTERM))
	must(t, frozen.Wait())
	successor.as(looks).enter("kubectl get configmaps -o name", "configmap/unsaved")
	successor.as(works).enter("kubectl get configmaps -o name", "configmap/later")
	successor.as(works).checkPage("progress", "Switch to this copy")
}
