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
	// Name is the package's, and CSV starts the names of its versions.
	Name, CSV, Display, About string
	CRDs, Operator            kit.File
	// Channels has the default first.
	Channels []Channel
}

// Channel is a line of versions, oldest first. Each replaces the one before.
type Channel struct {
	Name     string
	Versions []string
	// Local is for an operator that watches one namespace. Flag is added to the command of one that otherwise would.
	Local bool
	Flag  string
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
			if i := slices.IndexFunc(channel.Versions, func(version string) bool { return listing.csvName(version) == name }); i >= 0 {
				return bundle{listing, channel, i}, true
			}
		}
	}
	return bundle{}, false
}

func (c Channel) installModes() []installMode {
	return []installMode{{"OwnNamespace", c.Local}, {"SingleNamespace", c.Local}, {"MultiNamespace", false}, {"AllNamespaces", !c.Local}}
}

// contents is what a bundle's image holds. It is shared, so copy what you change.
type contents struct {
	spec csvSpec
	// others are its CRDs and whatever else has no place in the spec.
	others []*unstructured.Unstructured
}

var unpacked sync.Map

func (b bundle) unpack() (*contents, error) {
	if known, found := unpacked.Load(b.name()); found {
		return known.(*contents), nil
	}
	objects, err := kit.Objects(kit.Join(b.CRDs, b.Operator))
	if err != nil {
		return nil, err
	}
	found := &contents{spec: csvSpec{DisplayName: b.Display, Description: b.About, Version: b.channel.Versions[b.index], InstallModes: b.channel.installModes()}}
	if found.spec.Install.Strategy = "deployment"; b.index > 0 {
		found.spec.Replaces = b.csvName(b.channel.Versions[b.index-1])
	}
	for _, crd := range ofKind[apiextensionsv1.CustomResourceDefinition](objects, "CustomResourceDefinition") {
		found.spec.CRDs.Owned = append(found.spec.CRDs.Owned, ownedKind{Name: crd.Name, Version: crd.Spec.Versions[0].Name, Kind: crd.Spec.Names.Kind})
	}
	b.addDeployments(&found.spec, objects)
	bound := b.addPermissions(&found.spec, objects)
	addWebhooks(&found.spec, objects)
	found.others = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() != "CustomResourceDefinition" && o.GetKind() != "ConfigMap" && (o.GetKind() != "ClusterRole" || slices.Contains(bound, o.GetName()))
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
			if container.Image = strings.Replace(container.Image, plain(newest), plain(spec.Version), 1); b.channel.Flag != "" {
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
			i, *into = len(*into), append(*into, permission{Account: account})
		}
		for _, role := range ofKind[rbacv1.Role](objects, binding.RoleRef.Kind) {
			if role.Name == binding.RoleRef.Name {
				(*into)[i].Rules, roles = append((*into)[i].Rules, role.Rules...), append(roles, role.Name)
			}
		}
	}
	return roles
}

func addWebhooks(spec *csvSpec, objects []*unstructured.Unstructured) {
	behind := map[string]string{}
	for _, service := range ofKind[corev1.Service](objects, "Service") {
		for _, d := range spec.Install.Spec.Deployments {
			if labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(d.Spec.Template.Labels)) {
				behind[service.Name] = d.Name
			}
		}
	}
	for _, sort := range []string{"Mutating", "Validating"} {
		for _, configuration := range ofKind[registrationv1.MutatingWebhookConfiguration](objects, sort+"WebhookConfiguration") {
			for _, hook := range configuration.Webhooks {
				service := hook.ClientConfig.Service
				spec.Webhooks = append(spec.Webhooks, webhook{sort + "AdmissionWebhook", hook.Name, behind[service.Name], service.Path, hook.FailurePolicy, hook.Rules})
			}
		}
	}
}

func ofKind[T any](objects []*unstructured.Unstructured, kinds ...string) (found []*T) {
	for _, o := range objects {
		if typed := new(T); slices.Contains(kinds, o.GetKind()) && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) == nil {
			found = append(found, typed)
		}
	}
	return found
}
