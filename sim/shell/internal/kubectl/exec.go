package kubectl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/cmd/exec"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/cmd/util/podcmd"
	"k8s.io/kubectl/pkg/scheme"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/shell/internal/command"
)

// execCommand sends one request and prints the answer. Upstream's version would open a stream and the host's terminal.
func execCommand(k *client) *cobra.Command {
	return withRun(exec.NewCmdExec(k.factory, k.streams), func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash != 1 && len(args) > 1 {
			return cmdutil.UsageErrorf(cmd,
				"exec [POD] [COMMAND] is not supported anymore. Use exec [POD] -- [COMMAND] instead")
		} else if len(args) < 2 {
			return errors.New("you must specify a pod, and at least one command for the container")
		}
		pod, err := execPod(k, cmd, args[0])
		if err != nil {
			return err
		}
		quiet := cmdutil.GetFlagBool(cmd, "quiet")
		container, err := podcmd.FindOrDefaultContainerByName(pod, valueOf(cmd, "container"), quiet, k.streams.ErrOut)
		if err != nil {
			return err
		}
		result, err := execIn(k, pod, container.Name, args[1:])
		if err != nil {
			return err
		}
		_, _ = io.WriteString(k.Stdout, result.Stdout)
		_, _ = io.WriteString(k.Stderr, result.Stderr)
		if result.Status != 0 {
			panic(exit{fmt.Sprintf("command terminated with exit code %d", result.Status), result.Status})
		}
		return nil
	})
}

func execPod(k *client, cmd *cobra.Command, name string) (*corev1.Pod, error) {
	found, err := k.factory.NewBuilder().WithScheme(scheme.Scheme, scheme.Scheme.PrioritizedVersionsAllGroups()...).
		NamespaceParam(k.CurrentNamespace()).DefaultNamespace().
		FilenameParam(false, &resource.FilenameOptions{}).ResourceNames("pods", name).
		Do().Object()
	if err != nil {
		return nil, err
	}
	pod, isPod := found.(*corev1.Pod)
	if !isPod {
		pods, err := podsOf(k, found, command.Deadline(k.Clock, cmdutil.GetFlagDuration(cmd, "pod-running-timeout")))
		if err != nil {
			return nil, err
		}
		pod = pods[0]
	}
	if phase := pod.Status.Phase; phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		return nil, fmt.Errorf("cannot exec into a container in a completed pod; current phase is %s", phase)
	}
	return pod, nil
}

func execIn(k *client, pod *corev1.Pod, container string, args []string) (result registry.ExecResult, err error) {
	api, err := k.factory.KubernetesClientSet()
	if err != nil {
		return result, err
	}
	request := api.CoreV1().RESTClient().Post().
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		Param("container", container).Param(registry.ExecAtOnce, "true")
	for _, arg := range args {
		request.Param("command", arg)
	}
	response := request.Do(k.ctx)
	if err := response.Error(); err != nil {
		return result, err
	}
	answer, _ := response.Raw()
	err = json.Unmarshal(answer, &result)
	if result.Refusal != "" {
		err = errors.New(result.Refusal)
	}
	return result, err
}
