package apiserver

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// CustomGroupPriority is the priority in discovery of every group that CRDs define.
const CustomGroupPriority = 1000

var apiServices = apiregistrationv1.Resource("apiservices")

// APIServiceName returns the name of the APIService that registers a version.
func APIServiceName(version schema.GroupVersion) string { return version.Version + "." + version.Group }

// Remote is a version of an API that an APIService hands over to a Service. The API server then no longer serves that
// version itself, even if it is built in or a CRD defines it.
type Remote struct {
	registry.ServicePort
	Version  schema.GroupVersion
	priority int32
}

// RemoteOf describes a stored APIService. It returns nil if the APIService is Local, or if stored is nil.
func RemoteOf(stored *object.Object) *Remote {
	if stored == nil {
		return nil
	}
	return object.Derive(stored, func(stored *object.Object) *Remote {
		spec := object.As[apiregistrationv1.APIService](stored).Spec
		// The aggregator always serves its own group, so an APIService can always be removed.
		if spec.Service == nil || spec.Group == apiregistrationv1.GroupName {
			return nil
		}
		return &Remote{
			ServicePort: registry.ServicePort{
				Namespace: spec.Service.Namespace,
				Name:      spec.Service.Name,
				Port:      ptr.Deref(spec.Service.Port, 443),
			},
			Version:  schema.GroupVersion{Group: spec.Group, Version: spec.Version},
			priority: spec.GroupPriorityMinimum,
		}
	})
}

// Check asks the pod behind the Service for the API's discovery document, and returns the aggregator's error.
func (r *Remote) Check(backend *registry.Backend) error {
	_, err := r.connect(backend)
	return err
}

func (r *Remote) connect(backend *registry.Backend) (extension, error) {
	var served extension
	address, err := backend.Connect(r.ServicePort, func(pod types.UID) (err error) {
		served.Extension, served.list, err = backend.Pods.Extension(pod)
		return err
	})
	url := "https://" + address + "/" + registry.Root(r.Version)
	switch {
	case address == "":
		return extension{}, err
	case err != nil:
		return extension{}, fmt.Errorf("failing or missing response from %s: Get %[1]q: %w", url, err)
	case served.GroupVersion() != r.Version:
		return extension{}, fmt.Errorf("failing or missing response from %s: bad status from %[1]s: 404", url)
	}
	return served, nil
}

// extensions returns the versions that are handed over to Services, in the order of their APIServices' names.
func extensions(cluster object.Reader) (found []*Remote) {
	for _, stored := range cluster.List(apiServices, "") {
		if remote := RemoteOf(stored); remote != nil {
			found = append(found, remote)
		}
	}
	return found
}

func remoteFor(cluster object.Reader, version schema.GroupVersion) *Remote {
	return RemoteOf(cluster.Get(apiServices, "", APIServiceName(version)))
}

// Unavailable is a version of an API that no pod serves now.
type Unavailable struct {
	Version schema.GroupVersion
	Cause   error
}

// UnavailableAPIs returns the versions that discovery lists as stale.
func UnavailableAPIs(backend *registry.Backend) (found []Unavailable) {
	for _, remote := range extensions(backend) {
		if err := remote.Check(backend); err != nil {
			found = append(found, Unavailable{remote.Version, err})
		}
	}
	return found
}

// serviceUnavailable returns the error for a request that an extension API server did not answer.
func serviceUnavailable(cause error) error {
	err := apierrors.NewServiceUnavailable("the server is currently unable to handle the request")
	err.ErrStatus.Message = registry.Explain(err, cause).Error()
	return err
}
