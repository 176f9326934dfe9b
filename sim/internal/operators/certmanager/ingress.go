package certmanager

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// The annotations of an Ingress that say who signs its certificates.
const (
	annotationIssuer        = "cert-manager.io/issuer"
	annotationClusterIssuer = "cert-manager.io/cluster-issuer"
	annotationIssuerKind    = "cert-manager.io/issuer-kind"
	annotationIssuerGroup   = "cert-manager.io/issuer-group"
	// annotationDefaultIssuer asks for the issuer that the controller's flags name.
	annotationDefaultIssuer = "kubernetes.io/tls-acme"
)

var tlsPath = specPath.Child("tls")

// ingressShim returns the controller that keeps a Certificate for each TLS entry of an annotated Ingress.
func ingressShim() *loop.Controller {
	shim := kit.Background("cert-manager-ingress-shim", reconcileIngress, &certificate{})
	shim.Retry = loop.Retry{First: 5 * time.Second, Last: 5 * time.Minute}
	return shim
}

// reconcileIngress follows SyncFnFor. If the annotations are removed, the Certificates stay.
func reconcileIngress(c *loop.Context, ingress *networkingv1.Ingress) (loop.Result, error) {
	if ingress.DeletionTimestamp != nil || !asksForCertificates(ingress.ObjectMeta) {
		return loop.Result{}, nil
	}
	// A retry cannot correct the Ingress, so its mistakes are reported as Events and not as errors.
	ref, mistake := issuerOf(c, ingress.Annotations)
	if mistake != "" {
		c.Warn(ingress, "BadConfig", "Could not determine issuer for ingress due to bad annotations: %s", mistake)
		return loop.Result{}, nil
	}
	used, repeated := secretNames(ingress.Spec.TLS)
	if len(repeated) > 0 {
		c.Warn(ingress, "BadConfig", "%v", repeated.ToAggregate())
		return loop.Result{}, nil
	}

	for i, entry := range ingress.Spec.TLS {
		var missing errorList
		missing.add(len(entry.Hosts) == 0, field.Required(tlsPath.Index(i).Child("hosts"), ""))
		missing.add(entry.SecretName == "", field.Required(tlsPath.Index(i).Child("secretName"), ""))
		if len(missing.ErrorList) > 0 {
			c.Warn(ingress, "BadConfig", "Skipped a TLS block: %v", missing.ToAggregate())
			continue
		}
		wanted, err := certificateFor(ingress, entry, ref)
		if err == nil {
			err = keepCertificate(c, ingress, wanted)
		}
		if err != nil {
			return loop.Result{}, err
		}
	}
	for _, cert := range object.Owned[certificate](c, ingress.UID) {
		if _, needed := used[cert.Spec.SecretName]; needed || cert.DeletionTimestamp != nil {
			continue
		}
		if err := c.Delete(cert); err != nil {
			return loop.Result{}, err
		}
		c.Event(ingress, "DeleteCertificate", "Successfully deleted unrequired Certificate %q", cert.Name)
	}
	return loop.Result{}, nil
}

func asksForCertificates(meta metav1.ObjectMeta) bool {
	useDefault, _ := strconv.ParseBool(meta.Annotations[annotationDefaultIssuer])
	return useDefault || metav1.HasAnnotation(meta, annotationIssuer) ||
		metav1.HasAnnotation(meta, annotationClusterIssuer)
}

// issuerOf returns the issuer that an Ingress names, or else what is wrong. It follows issuerForIngressLike.
func issuerOf(c *loop.Context, annotations map[string]string) (ref issuerRef, mistake string) {
	ref = issuerRef{c.Flag("default-issuer-name"), c.Flag("default-issuer-kind"), c.Flag("default-issuer-group")}
	if name, set := annotations[annotationIssuer]; set {
		ref.Name, ref.Kind = name, "Issuer"
	}
	name, clusterWide := annotations[annotationClusterIssuer]
	if clusterWide {
		ref.Name, ref.Kind = name, "ClusterIssuer"
	}
	ref.Kind = cmp.Or(annotations[annotationIssuerKind], ref.Kind)
	ref.Group = cmp.Or(annotations[annotationIssuerGroup], ref.Group)

	var mistakes []string
	if ref.Name == "" {
		mistakes = append(mistakes, "failed to determine issuer name to be used for ingress resource")
	}
	for _, pair := range [][2]string{
		{annotationIssuer, annotationClusterIssuer},
		{annotationClusterIssuer, annotationIssuerGroup},
		{annotationClusterIssuer, annotationIssuerKind},
	} {
		_, first := annotations[pair[0]]
		if _, second := annotations[pair[1]]; first && second {
			mistakes = append(mistakes, fmt.Sprintf("both %q and %q may not be set", pair[0], pair[1]))
		}
	}
	return ref.withDefaults(), strings.Join(mistakes, ", ")
}

// secretNames returns the position of each Secret's first entry, and an error for each entry that repeats a Secret.
func secretNames(entries []networkingv1.IngressTLS) (first map[string]int, repeated field.ErrorList) {
	first = map[string]int{}
	for i, entry := range entries {
		at, seen := first[entry.SecretName]
		if !seen {
			first[entry.SecretName] = i
			continue
		}
		repeated = append(repeated, field.Invalid(tlsPath.Index(at).Child("secretName"), entry.SecretName,
			"this secret name must only appear in a single TLS entry but is also used in "+
				tlsPath.Index(i).Child("secretName").String()))
	}
	return first, repeated
}

// certificateFor returns the Certificate for one TLS entry. It has the name of the entry's Secret.
func certificateFor(ingress *networkingv1.Ingress, entry networkingv1.IngressTLS, ref issuerRef) (*certificate, error) {
	cert := &certificate{ObjectMeta: kit.Child(ingress, entry.SecretName, maps.Clone(ingress.Labels))}
	// With this label, kubectl apply --prune would delete the Certificate.
	delete(cert.Labels, "applyset.kubernetes.io/part-of")
	cert.Spec = certificateSpec{SecretName: entry.SecretName, IssuerRef: ref, Usages: defaultUsages()}
	for _, host := range entry.Hosts {
		if net.ParseIP(host) != nil {
			cert.Spec.IPAddresses = append(cert.Spec.IPAddresses, host)
		} else {
			cert.Spec.DNSNames = append(cert.Spec.DNSNames, host)
		}
	}
	return cert, applyAnnotations(&cert.Spec, ingress.Annotations)
}

func keepCertificate(c *loop.Context, ingress *networkingv1.Ingress, wanted *certificate) error {
	current := object.Get[certificate](c, wanted.Namespace, wanted.Name)
	switch {
	case current == nil:
		if err := c.Create(wanted); err != nil {
			return err
		}
		c.Event(ingress, "CreateCertificate", "Successfully created Certificate %q", wanted.Name)
	case metav1.GetControllerOf(current) == nil:
		c.Log("info", "certificate resource has no owner. refusing to update non-owned certificate resource for object",
			"related_resource_name", current.Name)
	case !metav1.IsControlledBy(current, ingress):
		c.Log("info", "certificate resource is not owned by this object. refusing to update non-owned certificate "+
			"resource for object", "related_resource_name", current.Name)
	case needsUpdate(current, wanted):
		next := &certificate{ObjectMeta: *current.DeepCopy(), Spec: wanted.Spec}
		next.Labels = wanted.Labels
		if err := c.Update(next); err != nil {
			return err
		}
		c.Event(ingress, "UpdateCertificate", "Successfully updated Certificate %q", wanted.Name)
	}
	return nil
}

// needsUpdate follows certNeedsUpdate, which does not compare the subject or the usages.
func needsUpdate(current, wanted *certificate) bool {
	compared := func(s certificateSpec) []any {
		return []any{
			s.CommonName, s.SecretName, s.IssuerRef.Name, s.IssuerRef.Kind,
			s.RevisionHistoryLimit, s.PrivateKey, s.Duration, s.RenewBefore,
		}
	}
	return !maps.Equal(current.Labels, wanted.Labels) || !slices.Equal(current.Spec.DNSNames, wanted.Spec.DNSNames) ||
		!reflect.DeepEqual(compared(current.Spec), compared(wanted.Spec))
}
