package custom

import (
	"cmp"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/registry"
)

// conversionTimeoutSeconds is fixed. A CRD has no field for it.
const conversionTimeoutSeconds = 30

// webhookConverter converts custom resources by calling a pod in one cluster. It follows upstream's type of the same
// name, which cannot be used because it opens a connection.
type webhookConverter struct {
	// ObjectConvertor changes only apiVersion. It also checks the versions, and handles Scales and field selectors.
	runtime.ObjectConvertor
	backend *registry.Backend
	client  *apiextensionsv1.WebhookClientConfig
}

// ConvertToVersion implements [runtime.ObjectConvertor].
func (c webhookConverter) ConvertToVersion(in runtime.Object, to runtime.GroupVersioner) (runtime.Object, error) {
	out, err := c.ObjectConvertor.ConvertToVersion(in, to)
	if err != nil {
		return nil, err
	}
	return out, c.rewrite(in, out)
}

// Convert implements [runtime.ObjectConvertor].
func (c webhookConverter) Convert(in, out, context any) error {
	if err := c.ObjectConvertor.Convert(in, out, context); err != nil {
		return err
	}
	return c.rewrite(in, out)
}

// rewrite fills out with the webhook's answer, if in and out are custom resources of different versions.
// A list needs no call, because its items were converted when they were read.
func (c webhookConverter) rewrite(in, out any) error {
	from, isCustom := in.(*unstructured.Unstructured)
	into, staysCustom := out.(*unstructured.Unstructured)
	if !isCustom || !staysCustom || from.GetAPIVersion() == into.GetAPIVersion() || isEmpty(from) {
		return nil
	}
	kind, version := from.GroupVersionKind(), into.GroupVersionKind().GroupVersion()
	answers, err := c.call(from, version)
	if err != nil {
		return fmt.Errorf("conversion webhook for %v failed: %s", kind, err.Error())
	}
	if len(answers) != 1 {
		return fmt.Errorf("conversion webhook for %v returned %d objects, expected 1", kind, len(answers))
	}
	converted := &unstructured.Unstructured{}
	if err := converted.UnmarshalJSON(answers[0].Raw); err != nil {
		return err
	}
	if err := checkConverted(from, converted, version); err != nil {
		return fmt.Errorf("conversion webhook for %v returned %w", kind, err)
	}
	// Of the metadata, a webhook may change only the labels and the annotations.
	if metadata, found := into.Object["metadata"]; found {
		labels, annotations := converted.GetLabels(), converted.GetAnnotations()
		converted.Object["metadata"] = metadata
		converted.SetLabels(labels)
		converted.SetAnnotations(annotations)
	}
	into.Object = converted.Object
	return nil
}

// isEmpty reports whether an object has only its apiVersion and kind.
func isEmpty(obj *unstructured.Unstructured) bool { return len(obj.Object) == 2 }

// call sends one object to the pod behind the webhook's Service, and returns the objects in the response.
func (c webhookConverter) call(obj *unstructured.Unstructured, to schema.GroupVersion) ([]runtime.RawExtension, error) {
	service := c.client.Service
	if service == nil {
		return nil, fmt.Errorf("webhooks at a URL are not simulated: %q", *c.client.URL)
	}
	data, err := obj.MarshalJSON()
	if err != nil {
		return nil, err
	}
	request := &apiextensionsv1.ConversionRequest{
		UID:               obj.GetUID(), // A new UID would let a read change the cluster's random sequence.
		DesiredAPIVersion: to.String(),
		Objects:           []runtime.RawExtension{{Raw: data}},
	}
	var response *apiextensionsv1.ConversionResponse
	path := ptr.Deref(service.Path, "/")
	port := registry.ServicePort{Namespace: service.Namespace, Name: service.Name, Port: *service.Port}
	err = c.backend.Post(port, path, conversionTimeoutSeconds, func(pod types.UID) (err error) {
		response, err = c.backend.Pods.CallConversion(pod, path, c.client.CABundle, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	if result := response.Result; result.Status != metav1.StatusSuccess {
		unexplained := fmt.Sprintf("response.result.status was '%s', not 'Success'", result.Status)
		return nil, errors.New(cmp.Or(result.Message, unexplained))
	}
	return response.ConvertedObjects, nil
}

// checkConverted checks that a webhook has returned the same object, in the version that was asked for.
func checkConverted(in, out *unstructured.Unstructured, version schema.GroupVersion) error {
	const wrongType = "invalid object at index 0: invalid %s (expected %v, received %v)"
	const wrongIdentity = "invalid object: must have the same %s: %v != %v"
	switch {
	case out.GetAPIVersion() != version.String():
		return fmt.Errorf(wrongType, "groupVersion", version, out.GetAPIVersion())
	case out.GetKind() != in.GetKind():
		return fmt.Errorf(wrongType, "kind", in.GetKind(), out.GetKind())
	case out.GetName() != in.GetName():
		return fmt.Errorf(wrongIdentity, "name", in.GetName(), out.GetName())
	case out.GetNamespace() != in.GetNamespace():
		return fmt.Errorf(wrongIdentity, "namespace", in.GetNamespace(), out.GetNamespace())
	case out.GetUID() != in.GetUID():
		return fmt.Errorf(wrongIdentity, "UID", in.GetUID(), out.GetUID())
	}
	return nil
}
