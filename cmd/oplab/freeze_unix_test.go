//go:build unix

package main

import (
	"net/http/cookiejar"
	"syscall"
	"testing"

	"oplab/internal/testutil/pgtest"
)

func TestAReplicaThatFrozeStillSavesItsWork(t *testing.T) {
	dir, database := t.TempDir(), pgtest.New(t)
	saveLesson(t, dir, ownLesson)
	relay := pgtest.NewRelay(t, database)
	frozen := start(t, nil, "--data", relay.URL, "--lessons", dir, "--teacher-key", "k").discardLog()
	heir := start(t, nil, "--data", database, "--lessons", dir, "--teacher-key", "k").discardLog()
	looks, _ := cookiejar.New(nil)
	works, _ := cookiejar.New(nil)
	for _, jar := range []*cookiejar.Jar{looks, works} {
		frozen.as(jar).shows("lessons/mine/two", "The second")
		frozen.as(jar).enter("echo $((6*7))", "42")
	}
	relay.Cut()
	for _, jar := range []*cookiejar.Jar{looks, works} {
		frozen.as(jar).enter("kubectl create configmap unsaved", "unsaved created")
	}
	succeed(t, frozen.Process.Signal(syscall.SIGSTOP))
	heir.as(looks).shows("lessons/mine/two", "The second")
	heir.as(works).shows("lessons/mine/two", "The second")
	heir.as(works).enter("kubectl create configmap later", "later created")

	relay.Restore()
	succeed(t, frozen.Process.Signal(syscall.SIGCONT))
	succeed(t, frozen.Process.Signal(syscall.SIGTERM))
	succeed(t, frozen.Wait())
	heir.as(looks).enter("kubectl get configmaps -o name", "configmap/unsaved")
	heir.as(works).enter("kubectl get configmaps -o name", "configmap/later")
	heir.as(works).shows("progress", "Switch to this copy")
}
