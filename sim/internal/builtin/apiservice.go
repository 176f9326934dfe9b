package builtin

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
)

var apiServices = object.ResourceOf[apiService]()

func apiAvailabilityController() *loop.Controller {
	return &loop.Controller{
		Name:      "apiservice-availability",
		Reconcile: checkAvailability,
		For:       apiServices,
		Watches: []loop.Watch{
			loop.Watching[corev1.Service](apiServicesBehind),
			loop.Watching[discoveryv1.EndpointSlice](apiServicesBehind),
		},
		InAPIServer: true,
		Agent:       "kube-apiserver",
		User:        privileged(user.APIServerUser),
	}
}

// apiServicesBehind returns the keys of the APIServices that use a Service, or the Service of an EndpointSlice.
func apiServicesBehind(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	name := changed.Name
	if changed.Resource == object.ResourceOf[discoveryv1.EndpointSlice]() {
		name = changed.Labels[discoveryv1.LabelServiceName]
	}
	for _, o := range cluster.List(apiServices, "") {
		remote := apiserver.RemoteOf(o)
		if remote != nil && remote.Namespace == changed.Namespace && remote.Name == name {
			keys = append(keys, loop.KeyOf(o))
		}
	}
	return keys
}

// checkAvailability sets an APIService's Available condition. It follows AvailableConditionController.sync.
// Upstream also checks every 30 seconds. That is not needed here, because a pod that stops answering stops being ready.
func checkAvailability(c *loop.Context, key loop.Key) (loop.Result, error) {
	stored := c.Get(apiServices, "", key.Name)
	if stored == nil {
		return done, nil
	}
	condition := helper.NewLocalAvailableAPIServiceCondition()
	if remote := apiserver.RemoteOf(stored); remote != nil {
		reason, message := serviceProblem(c, remote.ServicePort)
		if reason == "" {
			reason, message = discoveryProblem(c, remote)
		}
		condition.Status = apiregistrationv1.ConditionStatus(conditionStatus(reason == ""))
		condition.Reason = cmp.Or(reason, "Passed")
		condition.Message = cmp.Or(message, "all checks passed")
	}
	condition.LastTransitionTime = c.Timestamp()
	current := object.As[apiService](stored)
	next := current.DeepCopy()
	helper.SetAPIServiceCondition(next, condition)
	return done, c.UpdateStatus(current, next)
}

// serviceProblem says why a Service has nowhere to send a connection. The reason is empty if it has somewhere.
func serviceProblem(cluster object.Reader, to registry.ServicePort) (reason, message string) {
	named := fmt.Sprintf("service/%s in %q", to.Name, to.Namespace)
	service := object.Get[corev1.Service](cluster, to.Namespace, to.Name)
	if service == nil {
		return "ServiceNotFound", named + " is not present"
	}
	if service.Spec.Type != corev1.ServiceTypeClusterIP {
		return "", ""
	}
	i := slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == to.Port })
	if i < 0 {
		return "ServicePortError", fmt.Sprintf("%s is not listening on port %d", named, to.Port)
	}
	portName := service.Spec.Ports[i].Name
	ofService := func(o *object.Object) bool { return o.Labels[discoveryv1.LabelServiceName] == to.Name }
	found := object.Where[discoveryv1.EndpointSlice](cluster, to.Namespace, ofService)
	if len(found) == 0 {
		return "EndpointsNotFound", "cannot find endpointslices for " + named
	}
	isReady := func(endpoint discoveryv1.Endpoint) bool { return ptr.Deref(endpoint.Conditions.Ready, true) }
	isPort := func(port discoveryv1.EndpointPort) bool { return ptr.Equal(port.Name, &portName) && port.Port != nil }
	for _, slice := range found {
		if slices.ContainsFunc(slice.Endpoints, isReady) && slices.ContainsFunc(slice.Ports, isPort) {
			return "", ""
		}
	}
	return "MissingEndpoints", fmt.Sprintf("endpointslices for %s have no addresses with port name %q", named, portName)
}

// discoveryProblem says why the pod behind the Service does not serve the API. The reason is empty if it does.
func discoveryProblem(c *loop.Context, remote *apiserver.Remote) (reason, message string) {
	if err := remote.Check(c.Cluster().Backend); err != nil {
		return "FailedDiscoveryCheck", err.Error()
	}
	return "", ""
}
