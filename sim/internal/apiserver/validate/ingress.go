package validate

import (
	"net/netip"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Ingress follows ValidateIngressCreate and ValidateIngressUpdate.
func Ingress(f Field, ingress, old *networkingv1.Ingress) {
	at, spec := f.child("spec"), ingress.Spec
	at.invalidIf(len(spec.Rules) == 0 && spec.DefaultBackend == nil, spec.Rules,
		"either `defaultBackend` or `rules` must be specified")
	if spec.DefaultBackend != nil {
		ingressBackend(at.child("defaultBackend"), *spec.DefaultBackend)
	}
	for i, rule := range spec.Rules {
		ingressRule(at.child("rules").index(i), rule)
	}
	for i, tls := range spec.TLS {
		for j, host := range tls.Hosts {
			at.child("tls").index(i).child("hosts").index(j).is(hostPattern, host)
		}
		at.child("tls").index(i).child("secretName").optional(dnsSubdomain, tls.SecretName)
	}
	if spec.IngressClassName != nil {
		at.child("ingressClassName").is(dnsSubdomain, *spec.IngressClassName)
	}

	const annotation = "kubernetes.io/ingress.class"
	switch class, annotated := ingress.Annotations[annotation]; {
	case old != nil || !annotated:
	case spec.IngressClassName == nil:
		f.advise(`annotation "` + annotation + `" is deprecated, please use 'spec.ingressClassName' instead`)
	case class != *spec.IngressClassName:
		f.child("annotations", annotation).invalid(class, "must match `ingressClassName` when both are specified")
	}
}

func hostPattern(host string) []string {
	if strings.Contains(host, "*") {
		return validation.IsWildcardDNS1123Subdomain(host)
	}
	return dnsSubdomain(host)
}

func ingressRule(f Field, rule networkingv1.IngressRule) {
	_, notAddress := netip.ParseAddr(rule.Host)
	f.child("host").invalidIf(notAddress == nil, rule.Host, "must be a DNS name, not an IP address")
	f.child("host").optional(hostPattern, rule.Host)
	if rule.HTTP != nil && f.child("http", "paths").need(len(rule.HTTP.Paths) > 0) {
		for i, path := range rule.HTTP.Paths {
			ingressPath(f.child("http", "paths").index(i), path)
		}
	}
}

func ingressPath(f Field, path networkingv1.HTTPIngressPath) {
	if !f.child("pathType").need(path.PathType != nil, "pathType must be specified") {
		return
	}
	const free = networkingv1.PathTypeImplementationSpecific
	at := f.child("path")
	known := oneOf(f.child("pathType"), *path.PathType, networkingv1.PathTypeExact, free, networkingv1.PathTypePrefix)
	if known && (path.Path != "" || *path.PathType != free) {
		at.invalidIf(!strings.HasPrefix(path.Path, "/"), path.Path, "must be an absolute path")
	}
	if known && *path.PathType != free {
		for _, part := range []string{"//", "/./", "/../", "%2f", "%2F"} {
			at.invalidIf(strings.Contains(path.Path, part), path.Path, "must not contain '"+part+"'")
		}
		for _, end := range []string{"/..", "/."} {
			at.invalidIf(strings.HasSuffix(path.Path, end), path.Path, "cannot end with '"+end+"'")
		}
	}
	ingressBackend(f.child("backend"), path.Backend)
}

func ingressBackend(f Field, backend networkingv1.IngressBackend) {
	switch service, resource := backend.Service, backend.Resource; {
	case service != nil && resource != nil:
		f.invalid("", "cannot set both resource and service backends")
	case resource != nil:
		typedReference(f.child("resource"), resource.APIGroup, resource.Kind, resource.Name)
	case service != nil:
		f.child("service", "name").required(dnsLabel, service.Name)
		backendPort(f, service.Port)
	default:
		f.invalid("", "resource or service backend is required")
	}
}

func backendPort(backend Field, port networkingv1.ServiceBackendPort) {
	switch {
	case port.Name != "" && port.Number != 0:
		backend.invalid("", "cannot set both port name & port number")
	case port.Name != "":
		backend.child("service", "port", "name").is(validation.IsValidPortName, port.Name)
	case backend.need(port.Number != 0, "port name or number is required"):
		backend.child("service", "port", "number").port(port.Number)
	}
}

func typedReference(f Field, group *string, kind, name string) {
	if group != nil {
		f.child("apiGroup").is(dnsSubdomain, *group)
	}
	f.child("kind").required(content.IsPathSegmentName, kind)
	f.child("name").required(content.IsPathSegmentName, name)
}

// IngressClass follows ValidateIngressClass and its update.
func IngressClass(f Field, class, old *networkingv1.IngressClass) {
	controller := f.child("spec", "controller")
	if old != nil {
		controller.immutable(class.Spec.Controller, old.Spec.Controller)
	}
	controller.atMost(250, len(class.Spec.Controller))
	f.add(validation.IsDomainPrefixedPath(controller.path, class.Spec.Controller)...)
	ref := class.Spec.Parameters
	if ref == nil {
		return
	}
	at := f.child("spec", "parameters")
	typedReference(at, ref.APIGroup, ref.Kind, ref.Name)
	switch namespace := at.child("namespace"); {
	case !oneOf(at.child("scope"), *ref.Scope, "Cluster", "Namespace"):
	case *ref.Scope == "Cluster":
		namespace.forbiddenIf(ref.Namespace != nil, "`parameters.scope` is set to 'Cluster'")
	case namespace.need(ref.Namespace != nil, "`parameters.scope` is set to 'Namespace'"):
		namespace.is(dnsLabel, *ref.Namespace)
	}
}
