package validate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// hooks checks the lifecycle and the probes of a container that keeps running.
func hooks(f Field, c *corev1.Container, gracePeriod int64) {
	if c.Lifecycle != nil {
		lifecycleHook(f.child("lifecycle", "postStart"), c.Lifecycle.PostStart, gracePeriod)
		lifecycleHook(f.child("lifecycle", "preStop"), c.Lifecycle.PreStop, gracePeriod)
	}
	probe(f.child("livenessProbe"), c.LivenessProbe, true)
	probe(f.child("readinessProbe"), c.ReadinessProbe, false)
	probe(f.child("startupProbe"), c.StartupProbe, true)
}

func noHooks(f Field, c *corev1.Container, reason string) {
	f.child("lifecycle").forbiddenIf(c.Lifecycle != nil, reason)
	f.child("livenessProbe").forbiddenIf(c.LivenessProbe != nil, reason)
	f.child("readinessProbe").forbiddenIf(c.ReadinessProbe != nil, reason)
	f.child("startupProbe").forbiddenIf(c.StartupProbe != nil, reason)
}

func lifecycleHook(f Field, hook *corev1.LifecycleHandler, gracePeriod int64) {
	if hook == nil {
		return
	}
	action(f, corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket})
	if sleep := hook.Sleep; sleep != nil {
		f.child("sleep").invalidIf(sleep.Seconds < 0 || sleep.Seconds > gracePeriod, sleep.Seconds,
			fmt.Sprintf("must be non-negative and less than terminationGracePeriodSeconds (%d)", gracePeriod))
	}
	f.onlyOne(*hook, "handler type")
}

// probe checks one probe. The argument kills says whether a failure kills the container.
// That is true for every probe except a readiness probe.
func probe(f Field, p *corev1.Probe, kills bool) {
	if p == nil {
		return
	}
	action(f, p.ProbeHandler)
	f.onlyOne(p.ProbeHandler, "handler type")
	nonNegative(f.child("initialDelaySeconds"), &p.InitialDelaySeconds)
	nonNegative(f.child("timeoutSeconds"), &p.TimeoutSeconds)
	nonNegative(f.child("periodSeconds"), &p.PeriodSeconds)
	nonNegative(f.child("successThreshold"), &p.SuccessThreshold)
	nonNegative(f.child("failureThreshold"), &p.FailureThreshold)
	if grace := p.TerminationGracePeriodSeconds; grace != nil {
		f.child("terminationGracePeriodSeconds").invalidIf(*grace <= 0, *grace, "must be greater than 0")
		f.child("terminationGracePeriodSeconds").invalidIf(!kills, *grace, "must not be set for readinessProbes")
	}
	f.child("successThreshold").invalidIf(kills && p.SuccessThreshold != 1, p.SuccessThreshold, "must be 1")
}

func action(f Field, handler corev1.ProbeHandler) {
	switch {
	case handler.Exec != nil:
		f.child("exec", "command").need(len(handler.Exec.Command) > 0)
	case handler.HTTPGet != nil:
		f.child("httpGet", "port").portOrName(handler.HTTPGet.Port)
		oneOf(f.child("httpGet", "scheme"), handler.HTTPGet.Scheme, corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
		for _, header := range handler.HTTPGet.HTTPHeaders {
			f.child("httpGet", "httpHeaders").is(validation.IsHTTPHeaderName, header.Name)
		}
	case handler.TCPSocket != nil:
		f.child("tcpSocket", "port").portOrName(handler.TCPSocket.Port)
	case handler.GRPC != nil:
		f.child("grpc", "port").port(handler.GRPC.Port)
	}
}
