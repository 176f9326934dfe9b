package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/sandbox/sh"
)

// maxProbeOutput limits the output of a command that an Event quotes.
const maxProbeOutput = 1 << 10

// check runs a probe's action. A probe passes unless the lab can tell that it would fail.
func (v *view) check(spec *corev1.Probe) (passed bool, output string, err error) {
	switch {
	case spec.Exec != nil && len(spec.Exec.Command) > 0:
		return v.checkCommand(spec)
	case spec.HTTPGet != nil && spec.HTTPGet.Host == "":
		return v.checkHTTP(spec.HTTPGet)
	case spec.TCPSocket != nil && spec.TCPSocket.Host == "":
		port, err := portOf(v.spec, spec.TCPSocket.Port)
		return err == nil && Serve(v.box, port, "").Outcome != sh.Refused, v.refusal(port), err
	case spec.GRPC != nil:
		const format = `timeout: failed to connect service "%s:%d" within %ds: context deadline exceeded`
		output = fmt.Sprintf(format, v.box.pod.Status.PodIP, spec.GRPC.Port, spec.TimeoutSeconds)
		return Serve(v.box, int(spec.GRPC.Port), "").Outcome != sh.Refused, output, nil
	}
	return true, "", nil
}

func (v *view) refusal(port int) string {
	return fmt.Sprintf("dial tcp %s:%d: connect: connection refused", v.box.pod.Status.PodIP, port)
}

func (v *view) checkHTTP(get *corev1.HTTPGetAction) (passed bool, output string, err error) {
	port, err := portOf(v.spec, get.Port)
	if err != nil {
		return false, "", err
	}
	scheme, path := strings.ToLower(string(get.Scheme)), "/"+strings.TrimPrefix(get.Path, "/")
	request := fmt.Sprintf(`Get "%s://%s:%d%s": `, scheme, v.box.pod.Status.PodIP, port, path)
	path, _, _ = strings.Cut(path, "?")
	switch response := Serve(v.box, port, path); {
	case response.Outcome == sh.Refused:
		return false, request + v.refusal(port), nil
	case response.Status != 0 && get.Scheme == corev1.URISchemeHTTPS:
		return false, request + "http: server gave HTTP response to HTTPS client", nil
	case response.Status >= http.StatusBadRequest:
		return false, fmt.Sprint("HTTP probe failed with statuscode: ", response.Status), nil
	}
	return true, "", nil
}

// checkCommand runs a whole command at once. The time that it would sleep counts only towards its timeout.
func (v *view) checkCommand(spec *corev1.Probe) (passed bool, output string, err error) {
	var args []string
	for _, arg := range spec.Exec.Command {
		args = append(args, v.expand(arg))
	}
	if problem := startError(v.container.Image, args[0]); problem != "" {
		return false, "", errors.New("rpc error: code = Unknown desc = " + execFailure + problem)
	}
	v.print = func(text string, _ bool) { output += text[:min(len(text), maxProbeOutput-len(output))] }
	process := v.start(args)
	timeout, steps := seconds(cmp.Or(spec.TimeoutSeconds, 1)), 0
	for process.State == sh.Sleeping && v.elapsed < timeout && steps < maxLookahead {
		steps += process.Run(v)
		v.elapsed = process.Wake.Sub(v.box.state.Now)
	}
	v.box.steps += steps
	if process.State == sh.Sleeping || process.State == sh.Blocked {
		return false, fmt.Sprintf("command timed out: %q timed out after %s", strings.Join(args, " "), timeout), nil
	}
	// The API server has warned of a command that is not simulated, but it cannot know about a flag or a file.
	if process.State == sh.Abandoned && v.note != nil && sh.Unsupported(args) == "" {
		v.note("the lab does not run " + process.Unsupported + ". This container's probe counts as successful.")
	}
	return process.State == sh.Abandoned || process.Status == 0, strings.ToValidUTF8(output, ""), nil
}

// portOf follows ResolveContainerPort.
func portOf(c *corev1.Container, port intstr.IntOrString) (int, error) {
	if port.Type == intstr.Int {
		return port.IntValue(), nil
	}
	i := slices.IndexFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.StrVal })
	if i < 0 {
		return 0, fmt.Errorf("port %q not found", port.StrVal)
	}
	return int(c.Ports[i].ContainerPort), nil
}
