package builtin

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/loop"
)

type apiService = apiregistrationv1.APIService

// The label autoManaged marks the APIServices that the API server makes for its own groups.
// Those of built-in groups are made once, and those of CRDs are kept up to date.
const (
	autoManaged    = "kube-aggregator.kubernetes.io/automanaged"
	managedOnStart = "onstart"
	managedAlways  = "true"
)

// These are kube-apiserver's priorities for its groups, and for the versions that do not have the usual priority.
var (
	groupPriorities = map[string]int32{
		"":                             18000,
		"apps":                         17800,
		"events.k8s.io":                17750,
		"authentication.k8s.io":        17700,
		"authorization.k8s.io":         17600,
		"autoscaling":                  17500,
		"batch":                        17400,
		"certificates.k8s.io":          17300,
		"networking.k8s.io":            17200,
		"policy":                       17100,
		"rbac.authorization.k8s.io":    17000,
		"storage.k8s.io":               16800,
		"admissionregistration.k8s.io": 16700,
		"apiextensions.k8s.io":         16700,
		"scheduling.k8s.io":            16600,
		"coordination.k8s.io":          16500,
		"node.k8s.io":                  16300,
		"discovery.k8s.io":             16200,
		"resource.k8s.io":              16200,
		"flowcontrol.apiserver.k8s.io": 16100,
		"storagemigration.k8s.io":      15800,
	}
	versionPriorities = map[string]int32{
		"v1":                              1,
		"autoscaling/v2":                  30,
		"resource.k8s.io/v1":              21,
		"flowcontrol.apiserver.k8s.io/v1": 21,
	}
)

const (
	usualVersionPriority  = 15
	customVersionPriority = 100
)

// builtInAPIServices returns a Local APIService for each built-in version. The aggregator's own group has none.
func builtInAPIServices() (services []metav1.Object) {
	seen := map[schema.GroupVersion]bool{}
	for _, resource := range kinds.All().Resources {
		version := resource.GroupVersion()
		groupPriority, registered := groupPriorities[version.Group]
		if registered && !seen[version] {
			versionPriority := cmp.Or(versionPriorities[version.String()], usualVersionPriority)
			services = append(services, localAPIService(version, managedOnStart, groupPriority, versionPriority))
		}
		seen[version] = true
	}
	return services
}

func localAPIService(version schema.GroupVersion, managed string, groupPriority, versionPriority int32) *apiService {
	return &apiService{
		ObjectMeta: metav1.ObjectMeta{
			Name:   apiserver.APIServiceName(version),
			Labels: map[string]string{autoManaged: managed},
		},
		Spec: apiregistrationv1.APIServiceSpec{
			Group:                version.Group,
			Version:              version.Version,
			GroupPriorityMinimum: groupPriority,
			VersionPriority:      versionPriority,
		},
	}
}

func apiRegistrationController() *loop.Controller {
	// The name of a CRD and the name of an APIService both have the group after their first dot.
	sameName := func(_ object.Reader, changed *object.Object) []loop.Key { return []loop.Key{loop.KeyOf(changed)} }
	return &loop.Controller{
		Name:        "apiservice-registration",
		Reconcile:   registerGroup,
		For:         custom.Definitions,
		Watches:     []loop.Watch{loop.Watching[apiService](sameName)},
		InAPIServer: true,
		Agent:       "kube-apiserver",
		User:        privileged(user.APIServerUser),
	}
}

// registerGroup keeps a Local APIService for each version that the CRDs of a group serve.
// It leaves an APIService that someone else has made as it is. It follows checkAPIService.
func registerGroup(c *loop.Context, key loop.Key) (loop.Result, error) {
	group := schema.ParseGroupResource(key.Name).Group
	versions := customVersions(c, group)
	for _, version := range versions {
		wanted := localAPIService(version, managedAlways, apiserver.CustomGroupPriority, customVersionPriority)
		if err := ensureAPIService(c, wanted); err != nil {
			return done, err
		}
	}
	unwanted := func(o *object.Object) bool {
		version := helper.APIServiceNameToGroupVersion(o.Name)
		return o.Labels[autoManaged] == managedAlways && version.Group == group && !slices.Contains(versions, version)
	}
	for _, service := range object.Where[apiService](c, "", unwanted) {
		if err := c.Delete(service); err != nil {
			return done, err
		}
	}
	return done, nil
}

func customVersions(cluster object.Reader, group string) (versions []schema.GroupVersion) {
	for _, definition := range cluster.List(custom.Definitions, "") {
		if schema.ParseGroupResource(definition.Name).Group != group {
			continue
		}
		for _, resource := range custom.Read(definition).Resources {
			if !slices.Contains(versions, resource.GroupVersion()) {
				versions = append(versions, resource.GroupVersion())
			}
		}
	}
	return versions
}

func ensureAPIService(c *loop.Context, wanted *apiService) error {
	current := object.Get[apiService](c, "", wanted.Name)
	if current == nil {
		return c.Create(wanted)
	}
	if current.Labels[autoManaged] != managedAlways {
		return nil
	}
	next := current.DeepCopy()
	next.Spec = wanted.Spec
	return c.Patch(current, next)
}
