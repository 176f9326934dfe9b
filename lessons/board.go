package lessons

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// The board's own buttons are shell lines too, so a learner always sees a command that they could type.

func (r *run) deletePod(item string) error {
	namespace, name, _ := strings.Cut(item, "/")
	objects, _ := r.objects()
	if object.Get[corev1.Pod](objects, namespace, name) == nil {
		return noSuch("pod", name)
	}
	r.progress.Lane = ""
	return r.runControl("kubectl delete pod "+name, `kubectl delete pod "$1" --namespace "$2" --wait=false`, name, namespace)
}

func (r *run) setNode(name string, closed bool) error {
	objects, _ := r.objects()
	if !r.step().Board.Nodes {
		return errors.New("Nodes cannot be closed in this step.")
	}
	if object.Get[corev1.Node](objects, "", name) == nil {
		return noSuch("node", name)
	}
	if closed {
		return r.runControl("kubectl drain "+name, `kubectl drain "$1" --ignore-daemonsets --delete-emptydir-data --timeout=1m`, name)
	}
	return r.runControl("kubectl uncordon "+name, `kubectl uncordon "$1"`, name)
}

func (r *run) runControl(shown, script string, args ...string) error {
	if r.predicting() {
		return errPredict
	}
	if len(r.commands) >= maxCommands {
		return fmt.Errorf("You have %d commands running, which is the limit. Let one finish first.", maxCommands)
	}
	r.record(observe.Entry{Kind: observe.Action, Text: shown})
	r.execute(&command{result: &play.Result{}, shown: shown}, script, args...)
	return nil
}
