package prometheus

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

type target struct {
	Pool   string            `json:"scrapePool"`
	URL    string            `json:"scrapeUrl"`
	Labels map[string]string `json:"labels"`
}

// wget runs in the server's pod, and asks the server for its scrape targets.
// That list is the only place where a user can notice a wrong Service label or port name.
func wget(c *loop.Context, args []string) (string, error) {
	if len(args) == 0 || args[0] != "wget" {
		return "", loop.ErrNoCommand
	}
	if !strings.HasSuffix(args[len(args)-1], "localhost:9090/api/v1/targets") {
		return "", errors.New("that is not simulated: the lab's Prometheus answers only wget -qO- " +
			"localhost:9090/api/v1/targets")
	}
	var file config
	unzipped, err := gzip.NewReader(bytes.NewReader(c.Mounted(configVolume)[configFile]))
	if err == nil {
		text, _ := io.ReadAll(io.LimitReader(unzipped, 1<<20)) // A file that is cut short fails to parse below.
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		return "", fmt.Errorf("the configuration cannot be read: %w", err)
	}
	targets := []target{}
	for _, j := range file.Jobs {
		namespaces := j.Discovery[0].Namespaces.Names
		if namespaces == nil {
			namespaces = []string{""}
		}
		for _, namespace := range namespaces {
			targets = append(targets, discover(c, j, namespace)...)
		}
	}
	answer, err := json.Marshal(map[string]any{"status": "success", "data": map[string]any{"activeTargets": targets}})
	return string(answer) + "\n", err
}

// discover finds a job's targets. It reads the API as the server's own ServiceAccount, which needs permission for that.
func discover(c *loop.Context, j job, namespace string) (targets []target) {
	err := cmp.Or(
		c.Can("list", object.ResourceOf[corev1.Endpoints](), namespace, ""),
		c.Can("list", object.ResourceOf[corev1.Service](), namespace, ""),
	)
	if err != nil {
		c.Log("error", "Failed to watch", "err", err.Error())
		return nil
	}
	for _, service := range object.List[corev1.Service](c, namespace) {
		found := map[string]string{}
		for name, value := range service.Labels {
			found[serviceLabel(name)] = value
		}
		endpoints := object.Get[corev1.Endpoints](c.Network(), service.Namespace, service.Name)
		if endpoints == nil {
			continue
		}
		for _, subset := range endpoints.Subsets {
			for _, port := range subset.Ports {
				found[portLabel] = port.Name
				if slices.ContainsFunc(j.Filters, func(f filter) bool { return f.rejects(found) }) {
					continue
				}
				for _, address := range subset.Addresses {
					pod := cmp.Or(address.TargetRef, &corev1.ObjectReference{}).Name
					targets = append(targets, target{
						Pool:   j.Name,
						URL:    fmt.Sprintf("http://%s:%d%s", address.IP, port.Port, cmp.Or(j.Path, "/metrics")),
						Labels: map[string]string{"job": service.Name, "namespace": service.Namespace, "pod": pod},
					})
				}
			}
		}
	}
	return targets
}

func (f filter) rejects(labels map[string]string) bool {
	matches, _ := regexp.MatchString("^(?:"+f.Regex+")$", labels[f.Label[0]])
	return matches != (f.Action == "keep")
}
