package prometheus

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

const (
	configVolume = "config"
	configFile   = "prometheus.yaml.gz"
)

// monitor is a ServiceMonitor.
type monitor struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector   metav1.LabelSelector `json:"selector"`
		Namespaces struct {
			Any        bool     `json:"any"`
			MatchNames []string `json:"matchNames"`
		} `json:"namespaceSelector"`
		Endpoints []struct {
			Port     string `json:"port"`
			Path     string `json:"path"`
			Interval string `json:"interval"`
			Timeout  string `json:"scrapeTimeout"`
		} `json:"endpoints"`
	} `json:"spec"`
}

func (*monitor) CustomKind() schema.GroupVersionKind { return group.WithKind("ServiceMonitor") }

// selectMonitors returns the valid ServiceMonitors that a Prometheus selects. Nothing reports a monitor that is not
// selected. Without a selector, no monitor is selected. Without a namespace selector, only the Prometheus's own
// namespace is searched.
func selectMonitors(c *loop.Context, p *prometheus) []*monitor {
	return slices.DeleteFunc(object.List[monitor](c, ""), func(m *monitor) bool {
		inScope := m.Namespace == p.Namespace
		namespace := object.Get[corev1.Namespace](c, "", m.Namespace)
		if p.Spec.MonitorNamespaces != nil && namespace != nil {
			inScope = object.Selects(p.Spec.MonitorNamespaces, namespace.Labels)
		}
		return !inScope || !object.Selects(p.Spec.Monitors, m.Labels) || !isValid(c, p, m)
	})
}

func isValid(c *loop.Context, p *prometheus, m *monitor) bool {
	for i, endpoint := range m.Spec.Endpoints {
		interval := cmp.Or(endpoint.Interval, p.Spec.ScrapeInterval, "30s")
		every, err := time.ParseDuration(interval)
		if timeout, _ := time.ParseDuration(endpoint.Timeout); err == nil && timeout > every {
			message := fmt.Sprintf("%q was rejected due to invalid configuration: endpoints[%d]: scrapeTimeout %q "+
				"greater than scrapeInterval %q", m.Name, i, endpoint.Timeout, interval)
			if !c.Recorded(m, "InvalidConfiguration", message) {
				c.Warn(m, "InvalidConfiguration", "%s", message)
			}
			return false
		}
	}
	return true
}

// config is Prometheus's configuration file. The server reads only this file, and never a ServiceMonitor.
type config struct {
	Global struct {
		ScrapeInterval string `json:"scrape_interval"`
	} `json:"global"`
	Jobs []job `json:"scrape_configs"`
}

type job struct {
	Name      string       `json:"job_name"`
	Path      string       `json:"metrics_path,omitempty"`
	Interval  string       `json:"scrape_interval,omitempty"`
	Timeout   string       `json:"scrape_timeout,omitempty"`
	Discovery [1]discovery `json:"kubernetes_sd_configs"`
	Filters   []filter     `json:"relabel_configs"`
}

type discovery struct {
	Role       string `json:"role"`
	Namespaces struct {
		Names []string `json:"names"`
	} `json:"namespaces,omitzero"`
}

// filter keeps or drops the targets that have a label which matches.
type filter struct {
	Action string    `json:"action"`
	Label  [1]string `json:"source_labels"`
	Regex  string    `json:"regex"`
}

const portLabel = "__meta_kubernetes_endpoint_port_name"

var notInALabel = regexp.MustCompile(`\W`)

func serviceLabel(name string) string {
	return "__meta_kubernetes_service_label_" + notInALabel.ReplaceAllString(name, "_")
}

// configure returns the configuration file, compressed with gzip as the real operator stores it.
func configure(p *prometheus, monitors []*monitor) []byte {
	file := config{Jobs: []job{}}
	file.Global.ScrapeInterval = cmp.Or(p.Spec.ScrapeInterval, "30s")
	for _, m := range monitors {
		for i, endpoint := range m.Spec.Endpoints {
			j := job{
				Name:     fmt.Sprintf("serviceMonitor/%s/%s/%d", m.Namespace, m.Name, i),
				Path:     endpoint.Path,
				Interval: endpoint.Interval,
				Timeout:  endpoint.Timeout,
				Filters:  filters(m.Spec.Selector),
			}
			j.Discovery[0].Role = "endpoints"
			if len(m.Spec.Namespaces.MatchNames) > 0 {
				j.Discovery[0].Namespaces.Names = m.Spec.Namespaces.MatchNames
			} else if !m.Spec.Namespaces.Any {
				j.Discovery[0].Namespaces.Names = []string{m.Namespace}
			}
			if endpoint.Port != "" {
				j.Filters = append(j.Filters, filter{"keep", [1]string{portLabel}, endpoint.Port})
			}
			file.Jobs = append(file.Jobs, j)
		}
	}
	text, _ := yaml.Marshal(file) // It holds only plain values, and the buffer cannot fail.
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
	_, _ = zipper.Write(text)
	_ = zipper.Close()
	return packed.Bytes()
}

func filters(selector metav1.LabelSelector) (all []filter) {
	for _, name := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		all = append(all, filter{"keep", [1]string{serviceLabel(name)}, selector.MatchLabels[name]})
	}
	for _, test := range selector.MatchExpressions {
		action := "keep"
		if test.Operator == metav1.LabelSelectorOpNotIn || test.Operator == metav1.LabelSelectorOpDoesNotExist {
			action = "drop"
		}
		regex := cmp.Or(strings.Join(test.Values, "|"), ".+")
		all = append(all, filter{action, [1]string{serviceLabel(test.Key)}, regex})
	}
	return all
}
