package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/images"
	"oplab/sim/internal/sandbox/sh"
)

// A checkpoint remembers at most maxRememberedCalls calls, and no volume or response above maxRememberedBytes.
const (
	maxRememberedCalls = 16
	maxRememberedBytes = 8 << 10
)

// view is a pod as one process in one container sees it. It implements [sh.System].
type view struct {
	box       *Sandbox
	index     int
	container *Container
	spec      *corev1.Container
	image     images.Contents

	// print is nil if the output is thrown away.
	print func(text string, isError bool)
	// note is nil if a remark about the output has nowhere to go.
	note     func(text string)
	hasInput bool
	// elapsed is how far a probe's clock is ahead of the pod's.
	elapsed time.Duration
}

func newView(s *Sandbox, i int) *view {
	c := &s.state.Containers[i]
	image, inspected := s.images[c.Image]
	if !inspected {
		image = images.Inspect(c.Image)
		s.images = withEntry(s.images, c.Image, image)
	}
	return &view{box: s, index: i, container: c, spec: &s.specs[i], image: image}
}

// Now implements [sh.System].
func (v *view) Now() time.Time { return v.box.state.Now.Add(v.elapsed) }

// HasInput implements [sh.System].
func (v *view) HasInput() bool { return v.hasInput }

// BusyBox implements [sh.System].
func (v *view) BusyBox() bool { return v.image.BusyBox }

// Bare implements [sh.System].
func (v *view) Bare() bool { return v.image.Bare }

// User implements [sh.System].
func (v *view) User() sh.User { return userOf(v) }

// Note implements [sh.System].
func (v *view) Note(text string) {
	if v.note != nil {
		v.note(text)
	}
}

// start returns a process that is about to run a command in the container's working directory.
func (v *view) start(args []string) sh.Process {
	return sh.Start(args, cmp.Or(v.spec.WorkingDir, v.image.Folder), v.Now())
}

// Lacks implements [sh.System].
func (v *view) Lacks(command string) bool { return v.image.Lacks(command) }

// Print implements [sh.System].
func (v *view) Print(text string, isError bool) {
	if v.print != nil {
		v.print(text, isError)
	}
}

// Environ implements [sh.System].
func (v *view) Environ() []string {
	s := v.box
	if s.environs[v.index] != nil {
		return s.environs[v.index]
	}
	hostname := cmp.Or(s.pod.Spec.Hostname, s.pod.Name)
	if s.pod.Spec.HostNetwork {
		hostname = s.pod.Spec.NodeName
	}
	env := []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOSTNAME=" + hostname}
	env = append(env, v.container.Env...)
	home := "HOME=/root"
	if userOf(v).ID != 0 {
		home = "HOME=/"
	}
	for _, variable := range append(s.world.ServiceVariables(v.container.Created), home) {
		name, _, _ := strings.Cut(variable, "=")
		if _, isSet := LookUp(v.container.Env, name); !isSet {
			env = append(env, variable)
		}
	}
	s.environs = withEntry(s.environs, v.index, env)
	return env
}

// expand replaces $(NAME) in an argument. Kubernetes does not know the variables that the container runtime adds.
func (v *view) expand(arg string) string {
	return Expand(arg, func(name string) (string, bool) {
		if name == "HOSTNAME" || name == "HOME" || name == "PATH" {
			return LookUp(v.container.Env, name)
		}
		return LookUp(v.Environ(), name)
	})
}

// Call implements [sh.System].
func (v *view) Call(host string, port int, path string) sh.Response {
	s := v.box
	if host == "localhost" || host == "127.0.0.1" || host == s.pod.Status.PodIP {
		response := Serve(s, port, path)
		response.Name, response.Address = host, strings.Replace(host, "localhost", "127.0.0.1", 1)
		return response
	}
	key := fmt.Sprint(host, ":", port, path)
	response, remembered := s.state.Calls[key]
	if remembered {
		return response
	}
	response = s.world.Call(host, port, path)
	if len(s.state.Calls) < maxRememberedCalls && len(key)+len(response.Body) <= maxRememberedBytes {
		s.state.Calls = withEntry(s.state.Calls, key, response)
	}
	return response
}

// respond returns the answer of a well-known server, which is not known unless it is a web server.
func (v *view) respond(urlPath string) sh.Response {
	root := v.image.Server.DocumentRoot
	if root == "" {
		return sh.Response{Outcome: sh.Answered}
	}
	name := path.Join(root, path.Join("/", urlPath))
	status := http.StatusNotFound
	file, err := v.Read(name)
	if err == nil && file.Folder {
		file, err = v.Read(path.Join(name, "index.html"))
		status = http.StatusForbidden
	}
	switch {
	case err == nil && !file.Partial:
		return sh.Response{Outcome: sh.Answered, Status: http.StatusOK, Body: file.Data}
	// Apache would list a folder that has no index.
	case !errors.Is(err, sh.ErrNotExist) || v.image.Server.Command != "nginx" && status == http.StatusForbidden:
		return sh.Response{Outcome: sh.Answered}
	}
	const page = "<html>\n<head><title>%[1]d %[2]s</title></head>\n<body>\n<center><h1>%[1]d %[2]s</h1></center>\n" +
		"</body>\n</html>\n"
	return sh.Response{Outcome: sh.Answered, Status: status, Body: fmt.Sprintf(page, status, http.StatusText(status))}
}

// Serve answers a request to a port of the pod. All containers of a pod share one network.
func Serve(s *Sandbox, port int, path string) sh.Response {
	response := sh.Response{Outcome: sh.Refused}
	for i := range s.state.Containers {
		switch c := &s.state.Containers[i]; {
		case !c.Alive() || !c.opaque():
		case !c.Serves:
			response.Outcome = sh.Answered
		case newView(s, i).image.Server.Port == port:
			return newView(s, i).respond(path)
		}
	}
	if s.pod.Spec.HostNetwork { // Something else on the node may listen.
		response.Outcome = sh.Answered
	}
	return response
}
