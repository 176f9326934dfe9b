package olm

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/sim/internal/operators/kit"
)

// Listing is a package on OperatorHub. Its bundles are made from the manifests that install it without OLM.
type Listing struct {
	// Name is the name of the package. CSV is the prefix of its ClusterServiceVersions' names, if that differs.
	Name, CSV, Display, About string
	CRDs, Operator            kit.File
	// Channels lists the default channel first.
	Channels []Channel
}

// Channel is a series of versions, oldest first. Each version replaces the one before it.
type Channel struct {
	Name     string
	Versions []string
	// Local is true for an operator that watches only one namespace.
	Local bool
	// Flag is added to the operator's command. It makes an operator watch all namespaces if that is not its default.
	Flag string
}

// hub is the contents of the OperatorHub catalog's image.
type hub []Listing

func (l Listing) csvName(version string) string { return cmp.Or(l.CSV, l.Name) + ".v" + version }

// bundle is one version of a package.
type bundle struct {
	Listing
	channel Channel
	index   int
}

func (b bundle) name() string { return b.csvName(b.channel.Versions[b.index]) }

// find returns the bundle of a ClusterServiceVersion's name.
func (h hub) find(name string) (bundle, bool) {
	for _, listing := range h {
		for _, channel := range listing.Channels {
			for i, version := range channel.Versions {
				if listing.csvName(version) == name {
					return bundle{listing, channel, i}, true
				}
			}
		}
	}
	return bundle{}, false
}

func (c Channel) installModes() []installMode {
	return []installMode{
		{"OwnNamespace", c.Local},
		{"SingleNamespace", c.Local},
		{"MultiNamespace", false},
		{"AllNamespaces", !c.Local},
	}
}

// contents is what a bundle's image holds. All clusters share it, so copy a part before you change it.
type contents struct {
	spec csvSpec
	// others holds the bundle's CRDs, and its other objects that have no place in the spec.
	others []*unstructured.Unstructured
}

// unpacked caches each bundle's contents by the bundle's name.
var unpacked sync.Map

func (b bundle) unpack() (*contents, error) {
	if known, found := unpacked.Load(b.name()); found {
		return known.(*contents), nil
	}
	objects, err := kit.Objects(kit.Join(b.CRDs, b.Operator))
	if err != nil {
		return nil, err
	}
	found := &contents{
		spec: csvSpec{
			DisplayName:  b.Display,
			Description:  b.About,
			Version:      b.channel.Versions[b.index],
			InstallModes: b.channel.installModes(),
		},
	}
	found.spec.Install.Strategy = "deployment"
	if b.index > 0 {
		found.spec.Replaces = b.csvName(b.channel.Versions[b.index-1])
	}
	for _, crd := range ofKind[apiextensionsv1.CustomResourceDefinition](objects, "CustomResourceDefinition") {
		found.spec.CRDs.Owned = append(found.spec.CRDs.Owned, ownedKind{
			Name:    crd.Name,
			Version: crd.Spec.Versions[0].Name,
			Kind:    crd.Spec.Names.Kind,
		})
	}
	b.addDeployments(&found.spec, objects)
	bound := b.addPermissions(&found.spec, objects)
	addWebhooks(&found.spec, objects)
	found.others = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		switch o.GetKind() {
		case "CustomResourceDefinition", "ConfigMap":
			return false
		case "ClusterRole":
			return slices.Contains(bound, o.GetName()) // The rules of a bound role are already in the spec.
		}
		return true
	})
	unpacked.Store(b.name(), found)
	return found, nil
}

func (b bundle) addDeployments(spec *csvSpec, objects []*unstructured.Unstructured) {
	plain := func(version string) string { return strings.Split(version, "-")[0] }
	newest := b.channel.Versions[len(b.channel.Versions)-1]
	for _, d := range ofKind[appsv1.Deployment](objects, "Deployment") {
		for i := range d.Spec.Template.Spec.Containers {
			container := &d.Spec.Template.Spec.Containers[i]
			container.Image = strings.Replace(container.Image, plain(newest), plain(spec.Version), 1)
			if b.channel.Flag != "" {
				container.Command = append(container.Command, b.channel.Flag)
			}
		}
		spec.Install.Spec.Deployments = append(spec.Install.Spec.Deployments, deployment{d.Name, d.Spec})
	}
}

// addPermissions gathers each ServiceAccount's rules, and returns the roles that they came from.
func (b bundle) addPermissions(spec *csvSpec, objects []*unstructured.Unstructured) (roles []string) {
	into := &spec.Install.Spec.ClusterPermissions
	if b.channel.Local {
		into = &spec.Install.Spec.Permissions
	}
	for _, binding := range ofKind[rbacv1.RoleBinding](objects, "RoleBinding", "ClusterRoleBinding") {
		account := binding.Subjects[0].Name
		i := slices.IndexFunc(*into, func(p permission) bool { return p.Account == account })
		if i < 0 {
			i = len(*into)
			*into = append(*into, permission{Account: account})
		}
		for _, role := range ofKind[rbacv1.Role](objects, binding.RoleRef.Kind) {
			if role.Name == binding.RoleRef.Name {
				(*into)[i].Rules = append((*into)[i].Rules, role.Rules...)
				roles = append(roles, role.Name)
			}
		}
	}
	return roles
}

func addWebhooks(spec *csvSpec, objects []*unstructured.Unstructured) {
	deploymentOf := map[string]string{} // The keys are the names of Services.
	for _, service := range ofKind[corev1.Service](objects, "Service") {
		for _, d := range spec.Install.Spec.Deployments {
			if labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(d.Spec.Template.Labels)) {
				deploymentOf[service.Name] = d.Name
			}
		}
	}
	for _, phase := range []string{"Mutating", "Validating"} {
		// The mutating type has all the fields of the validating type, so it can hold either kind.
		configurations := ofKind[registrationv1.MutatingWebhookConfiguration](objects, phase+"WebhookConfiguration")
		for _, configuration := range configurations {
			for _, hook := range configuration.Webhooks {
				service := hook.ClientConfig.Service
				spec.Webhooks = append(spec.Webhooks, webhook{
					Type:           phase + "AdmissionWebhook",
					GenerateName:   hook.Name,
					DeploymentName: deploymentOf[service.Name],
					Path:           service.Path,
					FailurePolicy:  hook.FailurePolicy,
					Rules:          hook.Rules,
				})
			}
		}
	}
}

func ofKind[T any](objects []*unstructured.Unstructured, kinds ...string) (found []*T) {
	for _, o := range objects {
		if !slices.Contains(kinds, o.GetKind()) {
			continue
		}
		typed := new(T)
		if runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) == nil {
			found = append(found, typed)
		}
	}
	return found
}
