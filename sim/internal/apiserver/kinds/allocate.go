package kinds

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	generic "k8s.io/apiserver/pkg/registry/generic/registry"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
	"oplab/sim/internal/chance"
)

const firstNodePort, nodePortCount = 30000, 2768

var serviceRange = netip.MustParsePrefix("10.96.0.0/16")

// allocating makes the store give each Service its IP address and node ports before validation, as upstream does.
func allocating(b *builder) {
	create := b.rest.BeginCreate
	update := b.rest.BeginUpdate
	b.rest.BeginCreate = func(
		ctx context.Context, obj runtime.Object, options *metav1.CreateOptions,
	) (generic.FinishFunc, error) {
		if err := allocate(registry.From(ctx), obj.(*corev1.Service), &corev1.Service{}); err != nil {
			return nil, err
		}
		return create(ctx, obj, options)
	}
	b.rest.BeginUpdate = func(
		ctx context.Context, obj, old runtime.Object, options *metav1.UpdateOptions,
	) (generic.FinishFunc, error) {
		carryOver(&obj.(*corev1.Service).Spec, &old.(*corev1.Service).Spec)
		if err := allocate(registry.From(ctx), obj.(*corev1.Service), old.(*corev1.Service)); err != nil {
			return nil, err
		}
		return update(ctx, obj, old, options)
	}
}

// carryOver keeps the allocated values that an update has left out.
// It also clears the values that the Service's new type does not use.
func carryOver(spec, old *corev1.ServiceSpec) {
	if spec.Type != corev1.ServiceTypeExternalName {
		orDefault(&spec.ClusterIP, old.ClusterIP)
	} else if old.Type != spec.Type && (spec.ClusterIP == old.ClusterIP || spec.ClusterIP == "") {
		spec.ClusterIP = ""
		spec.ClusterIPs = nil
		spec.IPFamilies = nil
		spec.IPFamilyPolicy = nil
		spec.InternalTrafficPolicy = nil
	}
	byName := map[string]int32{}
	had := sets.New[int32]()
	for _, port := range old.Ports {
		byName[port.Name] = port.NodePort
		had.Insert(port.NodePort)
	}
	for i := range spec.Ports {
		if port := &spec.Ports[i]; hasNodePorts(spec) {
			orDefault(&port.NodePort, byName[port.Name])
		} else if had.Has(port.NodePort) {
			port.NodePort = 0
		}
	}
	if !isExternallyAccessible(spec) && isExternallyAccessible(old) &&
		spec.ExternalTrafficPolicy == old.ExternalTrafficPolicy {
		spec.ExternalTrafficPolicy = ""
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer && old.Type == corev1.ServiceTypeLoadBalancer {
		spec.AllocateLoadBalancerNodePorts = nil
		spec.LoadBalancerClass = nil
	}
	if needsHealthCheckPort(spec) {
		orDefault(&spec.HealthCheckNodePort, old.HealthCheckNodePort)
	} else {
		spec.HealthCheckNodePort = 0
	}
}

func needsHealthCheckPort(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer &&
		spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

// allocator holds the addresses and node ports that the other Services use.
type allocator struct {
	chance    *chance.Source
	addresses sets.Set[string]
	nodePorts sets.Set[int32]
}

func allocate(backend *registry.Backend, service, old *corev1.Service) error {
	spec := &service.Spec
	if spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	a := allocator{&backend.Chance, sets.New[string](), sets.New[int32]()}
	isOther := func(o *object.Object) bool { return o.UID != old.UID }
	for _, other := range object.Where[corev1.Service](backend, "", isOther) {
		a.addresses.Insert(other.Spec.ClusterIP)
		a.nodePorts.Insert(other.Spec.HealthCheckNodePort)
		for _, port := range other.Spec.Ports {
			a.nodePorts.Insert(port.NodePort)
		}
	}
	var report validate.Report
	validate.ServiceAddresses(report.Root(), spec)
	if old.Spec.ClusterIP == "" && len(report.Errors) == 0 {
		validate.SingleStack(report.Root(), spec)
	}
	problem := func() *field.Error {
		if old.Spec.ClusterIP == "" { // If the Service already has an address, validation refuses a change to it.
			if problem := a.clusterIP(spec); problem != nil {
				return problem
			}
		}
		return a.assignNodePorts(spec)
	}
	if len(report.Errors) == 0 {
		if found := problem(); found != nil {
			report.Errors = field.ErrorList{found}
		}
	}
	if len(report.Errors) > 0 {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, service.Name, report.Errors)
	}

	spec.ClusterIPs = []string{spec.ClusterIP}
	spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	if spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0 {
		// A user writes this Service's endpoints, and they may be in any IP family.
		orDefault(&spec.IPFamilyPolicy, new(corev1.IPFamilyPolicyRequireDualStack))
		if *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
			spec.IPFamilies = append(spec.IPFamilies, corev1.IPv6Protocol)
		}
	}
	orDefault(&spec.IPFamilyPolicy, new(corev1.IPFamilyPolicySingleStack))
	return nil
}

func (a allocator) clusterIP(spec *corev1.ServiceSpec) *field.Error {
	refuse := func(reason string) *field.Error {
		return field.Invalid(specPath.Child("clusterIPs"), []string{spec.ClusterIP},
			fmt.Sprintf("failed to allocate IP %s: %s", spec.ClusterIP, reason))
	}
	switch asked, err := netip.ParseAddr(spec.ClusterIP); {
	case err != nil:
		// The address is empty or None.
	case !serviceRange.Contains(asked):
		return refuse(fmt.Sprintf("the provided IP (%s) is not in the valid range. The range of valid IPs is %s",
			asked, serviceRange))
	case a.addresses.Has(spec.ClusterIP):
		return refuse("provided IP is already allocated")
	}
	for spec.ClusterIP == "" {
		if ip := fmt.Sprintf("10.96.%d.%d", 1+a.chance.IntN(255), 1+a.chance.IntN(254)); !a.addresses.Has(ip) {
			spec.ClusterIP = ip
		}
	}
	return nil
}

func (a allocator) assignNodePorts(spec *corev1.ServiceSpec) *field.Error {
	if !hasNodePorts(spec) {
		return nil
	}
	var unassigned []*int32
	asked := sets.New(spec.HealthCheckNodePort)
	for i := range spec.Ports {
		port := &spec.Ports[i].NodePort
		path := specPath.Child("ports").Index(i).Child("nodePort")
		asked.Insert(*port)
		switch {
		case *port == 0 && (spec.AllocateLoadBalancerNodePorts == nil || *spec.AllocateLoadBalancerNodePorts):
			unassigned = append(unassigned, port)
		case *port == 0:
			// This load balancer asks for no node ports.
		case *port < firstNodePort || *port >= firstNodePort+nodePortCount:
			return field.Invalid(path, *port,
				"provided port is not in the valid range. The range of valid ports is 30000-32767")
		case a.nodePorts.Has(*port):
			return field.Invalid(path, *port, "provided port is already allocated")
		}
	}
	if needsHealthCheckPort(spec) && spec.HealthCheckNodePort == 0 {
		unassigned = append(unassigned, &spec.HealthCheckNodePort)
	}
	for _, port := range unassigned {
		start := a.chance.IntN(nodePortCount)
		for n := 0; *port == 0; n++ {
			if n == nodePortCount {
				err := errors.New("failed to allocate a nodePort: range is full")
				return field.InternalError(specPath.Child("ports"), err)
			}
			candidate := int32(firstNodePort + (start+n)%nodePortCount)
			if !a.nodePorts.Has(candidate) && !asked.Has(candidate) {
				*port = candidate
			}
		}
		asked.Insert(*port)
	}
	return nil
}
