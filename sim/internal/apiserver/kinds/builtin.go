package kinds

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/client-go/applyconfigurations"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
)

// Scheme and Codecs know the built-in types, with the server's defaults.
var (
	Scheme = runtime.NewScheme()
	Codecs = serializer.NewCodecFactory(Scheme)
)

// Set is every built-in kind.
type Set struct {
	// Resources is in the order that discovery lists them.
	Resources []*registry.Resource
	Endpoints map[schema.GroupVersionResource]registry.Endpoints
}

// All builds the kinds on first use. [Scheme] is ready once it has returned.
var All = sync.OnceValue(func() *Set {
	must(clientscheme.AddToScheme(Scheme))
	must(apiregistrationv1.AddToScheme(Scheme))
	install.Install(Scheme)
	Scheme.AddUnversionedTypes(schema.GroupVersion{Version: "v1"},
		&metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{}, &metav1.APIGroup{}, &metav1.APIResourceList{})

	set := &Set{Endpoints: map[schema.GroupVersionResource]registry.Endpoints{}}
	for _, d := range []definition{
		bindings{}, componentStatuses, configMaps, endpoints, events, limitRanges, namespaces, nodes, claims, volumes,
		pods, podTemplates, replicationControllers, resourceQuotas, secrets, serviceAccounts, services,
		apiServices,
		controllerRevisions, daemonSets, deployments, replicaSets, statefulSets,
		newEvents,
		selfReviews, tokenReviews,
		localAccessReviews, selfAccessReviews, rulesReviews, accessReviews,
		autoscalers, autoscalersV1{},
		cronJobs, jobs,
		signingRequests, trustBundles, podCertificates,
		ingressClasses, ingresses, ipAddresses, networkPolicies, serviceCIDRs,
		disruptionBudgets,
		clusterRoleBindings, clusterRoles, roleBindings, roles,
		csiDrivers, csiNodes, storageCapacities, storageClasses, volumeAttachments, attributesClasses,
		mutatingPolicies, mutatingPolicyBindings, mutatingWebhooks,
		validatingPolicies, validatingPolicyBindings, validatingWebhooks,
		definitions{},
		priorityClasses,
		leases,
		runtimeClasses,
		endpointSlices,
		deviceClasses, deviceTaintRules, resourceClaims, resourceClaimTemplates, resourceSlices,
		flowSchemas, priorityLevels,
		storageMigrations,
	} {
		b := d.build()
		b.resource.Subresources = append(b.resource.Subresources, connections[b.resource.GroupResource()]...)
		slices.SortFunc(b.resource.Subresources, func(a, b registry.Subresource) int {
			return strings.Compare(a.Name, b.Name)
		})
		set.Resources = append(set.Resources, b.resource)
		set.Endpoints[b.resource.GroupVersionResource] = b.endpoints
	}
	return set
})

// PatchTypes are the media types that a built-in kind can be patched with.
var PatchTypes = []string{
	string(types.JSONPatchType), string(types.MergePatchType),
	string(types.StrategicMergePatchType), string(types.ApplyYAMLPatchType),
}

// builder assembles one resource and its endpoints.
type builder struct {
	resource  *registry.Resource
	endpoints registry.Endpoints
	rest      registry.REST
	// storage is nil if the objects are stored in the form that they are served in.
	storage *registry.InMemory
	// hub is the version that the strategies work in.
	hub   schema.GroupVersion
	types managedfields.TypeConverter
}

func newBuilder(resource *registry.Resource) *builder {
	return &builder{
		resource: resource, endpoints: registry.Endpoints{},
		hub: resource.GroupVersion(), types: applyconfigurations.NewTypeConverter(Scheme),
	}
}

// read copies the decoded object that the controllers share, so each revision's JSON is parsed once.
func read[T any](stored *object.Object, out runtime.Object) error {
	shared, err := object.Decode[T](stored)
	if err != nil {
		return err
	}
	obj := untyped(shared).DeepCopyObject()
	Scheme.Default(obj)
	if same, ok := any(out).(*T); ok {
		*same = *typed[T](obj)
		return nil
	}
	return Scheme.Convert(obj, out, nil)
}

// serve completes the store and makes it the resource's main endpoint.
func (b *builder) serve(
	store *genericregistry.Store, attributes storage.AttrFunc, read func(*object.Object, runtime.Object) error,
) {
	store.DefaultQualifiedResource = b.resource.GroupResource()
	store.SingularQualifiedResource = schema.GroupResource{Group: b.resource.Group, Resource: b.resource.Singular}
	json, _ := runtime.SerializerInfoForMediaType(Codecs.SupportedMediaTypes(), runtime.ContentTypeJSON)
	codec := Codecs.CodecForVersions(json.Serializer, json.Serializer, b.resource.GroupVersion(), b.hub)
	options := cmp.Or(b.storage, &registry.InMemory{Kind: b.resource.Kind, Codec: codec, Read: read})
	must(store.CompleteWithOptions(&generic.StoreOptions{RESTOptions: *options, AttrFunc: attributes}))
	b.rest = registry.NewREST(store)
	b.endpoint("", b.resource.GroupVersionKind(), b.rest)
}

func (b *builder) subresource(name string, kind schema.GroupVersionKind, storage any, verbs ...string) {
	entry := registry.Subresource{Name: name, Kind: kind, Verbs: verbs}
	b.resource.Subresources = append(b.resource.Subresources, entry)
	b.endpoint(name, kind, storage)
}

func (b *builder) endpoint(subresource string, kind schema.GroupVersionKind, storage any) {
	e := &registry.Endpoint{Storage: storage, Scope: b.resource.Scope(), PatchTypes: PatchTypes}
	s := &e.Scope
	s.Subresource = subresource
	s.Kind = kind
	s.HubGroupVersion = kind.GroupVersion()
	s.Serializer = Codecs
	s.ParameterCodec = clientscheme.ParameterCodec
	s.Authorizer = rbac.Authorizer
	s.Creater = Scheme
	s.Convertor = Scheme
	s.Defaulter = Scheme
	s.Typer = Scheme
	s.UnsafeConvertor = runtime.UnsafeObjectConvertor(Scheme)
	fieldTypes := managedfields.NewDeducedTypeConverter()
	if kind == b.resource.GroupVersionKind() && b.rest.Store != nil {
		s.HubGroupVersion = b.hub
		s.TableConvertor = b.rest
		if kind.Group != apiregistrationv1.GroupName { // client-go has no merge schema for APIService.
			fieldTypes = b.types
		}
	}
	must(e.TrackFields(fieldTypes, false))
	b.endpoints[subresource] = e
}
