package engine

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/engine/command"
)

// maxRunningLines is how many lines one learner may have running at a time.
const maxRunningLines = 8

// boardButtons carries out the buttons on the board's pods and nodes. Each runs a kubectl command, so that the
// learner always sees a command that they could have typed.
type boardButtons struct {
	*stepState
	activities *activity.Set
	runner     *runner
}

// deletePod takes NAMESPACE/NAME.
func (b boardButtons) deletePod(item string) error {
	namespace, name, _ := strings.Cut(item, "/")
	objects, _ := b.cluster.objects()
	if object.Get[corev1.Pod](objects, namespace, name) == nil {
		return activity.NotFound("pod", name)
	}
	b.progress.Lane = ""
	return b.run("kubectl delete pod "+name, `kubectl delete pod "$1" --namespace "$2" --wait=false`, name, namespace)
}

func (b boardButtons) drain(node string) error {
	if err := b.checkNode(node); err != nil {
		return err
	}
	const script = `kubectl drain "$1" --ignore-daemonsets --delete-emptydir-data --timeout=1m`
	return b.run("kubectl drain "+node, script, node)
}

func (b boardButtons) uncordon(node string) error {
	if err := b.checkNode(node); err != nil {
		return err
	}
	return b.run("kubectl uncordon "+node, `kubectl uncordon "$1"`, node)
}

func (b boardButtons) checkNode(name string) error {
	if !b.variant.Board.Nodes {
		return errors.New("Nodes cannot be closed in this step.")
	}
	objects, _ := b.cluster.objects()
	if object.Get[corev1.Node](objects, "", name) == nil {
		return activity.NotFound("node", name)
	}
	return nil
}

// run starts a script, and shows a shorter form of it to the learner.
func (b boardButtons) run(shown, script string, args ...string) error {
	if b.activities.Status().Locked {
		return activity.ErrLocked
	}
	if len(b.runner.running) >= maxRunningLines {
		return fmt.Errorf("You have %d commands running, which is the limit. Let one finish first.", maxRunningLines)
	}
	b.cluster.addToJournal(observe.Entry{Kind: observe.Action, Text: shown})
	b.runner.launch(&runningLine{}, command.Options{Script: script, Args: args, Shown: shown})
	return nil
}
