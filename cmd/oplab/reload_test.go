package main

import (
	"io"
	"strings"
	"testing"
)

// brokenLessons can be loaded, but have a step that cannot start. Each has its expected error message.
var brokenLessons = []struct{ text, message string }{
	{ownLesson + "setup: kubectl get toads\n", "lesson.yaml:5: the set-up exited with status 1"},
	{
		strings.Replace(ownLesson, "id: two,", "id: two, setup: exit 3,", 1),
		"lesson.yaml:4: the set-up exited with status 3",
	},
	{
		strings.Replace(ownLesson, "configmap b", "configmap c", 1) +
			"  - {id: three, phase: try, title: T, text: T}\n",
		"lesson.yaml:4: the solution of two does not finish it",
	},
}

func TestReloadKeepsTheOldLessonIfTheNewOneCannotStart(t *testing.T) {
	skipIfShort(t)
	dir := t.TempDir()
	saveLesson(t, dir, ownLesson)
	server := startServer(t, nil, "--data", t.TempDir(), "--lessons", dir)
	for _, broken := range brokenLessons {
		saveLesson(t, dir, strings.Replace(broken.text, "The second", "Broken", 1))
		server.waitForLog(broken.message)
		server.checkPage("lessons/mine/two", "The second")
	}
}

func TestTheServerRefusesALessonThatCannotStart(t *testing.T) {
	for _, broken := range brokenLessons {
		dir := t.TempDir()
		cmd := newCommand()
		saveLesson(t, dir, broken.text)
		cmd.SetArgs([]string{"--lessons", dir, "--addr=127.0.0.1:0", "--data", t.TempDir()})
		cmd.SetErr(io.Discard)
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), broken.message) {
			t.Errorf("got %v, want %s", err, broken.message)
		}
	}
}
