package builtin

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/loop"
)

type crd = apiextensionsv1.CustomResourceDefinition

func definitionController() *loop.Controller {
	return &loop.Controller{
		Name:        "crd",
		Reconcile:   reconcileDefinition,
		For:         custom.Definitions,
		Watches:     []loop.Watch{{Keys: affectedDefinitions}},
		InAPIServer: true,
		Agent:       "kube-apiserver",
		User:        privileged(user.APIServerUser),
	}
}

// affectedDefinitions returns the keys of the CRDs that may have been waiting for a change.
func affectedDefinitions(cluster object.Reader, changed *object.Object) []loop.Key {
	if changed.Resource == custom.Definitions {
		return unacceptedInGroup(cluster, changed) // The change may have freed a name that another CRD asks for.
	}
	definition := cluster.Get(custom.Definitions, "", changed.Resource.String())
	if definition != nil && definition.Deleting {
		return []loop.Key{loop.KeyOf(definition)} // The CRD is waiting for its objects to be deleted.
	}
	return nil
}

// unacceptedInGroup returns the other CRDs of a group whose names have not been accepted.
func unacceptedInGroup(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	for _, o := range cluster.List(custom.Definitions, "") {
		if inSameGroup(o, changed.Name) && !statusOf(o).namesAccepted() {
			keys = append(keys, loop.KeyOf(o))
		}
	}
	return keys
}

func inSameGroup(other *object.Object, name string) bool {
	return other.Name != name && schema.ParseGroupResource(other.Name).Group == schema.ParseGroupResource(name).Group
}

// crdStatus decodes only the status of a CRD. The schemas are most of a CRD, and are slow to decode.
type crdStatus struct {
	Status apiextensionsv1.CustomResourceDefinitionStatus `json:"status"`
}

func statusOf(o *object.Object) *crdStatus { return object.As[crdStatus](o) }

func (s *crdStatus) namesAccepted() bool {
	return apihelpers.IsCRDConditionTrue(&crd{Status: s.Status}, apiextensionsv1.NamesAccepted)
}

// approvalReasons are for the CRDs in Kubernetes' own groups, which must say who approved them.
var approvalReasons = map[apihelpers.APIApprovalState]string{
	apihelpers.APIApproved:         "ApprovedAnnotation",
	apihelpers.APIApprovalBypassed: "UnapprovedAnnotation",
	apihelpers.APIApprovalMissing:  "MissingAnnotation",
	apihelpers.APIApprovalInvalid:  "InvalidAnnotation",
}

// reconcileDefinition does the work of upstream's naming, establishing, approval and finalizer controllers.
// A CRD is served when no other CRD uses its names. Deleting a CRD deletes all objects of its kind.
func reconcileDefinition(c *loop.Context, key loop.Key) (loop.Result, error) {
	definition := object.Get[crd](c, "", key.Name)
	if definition == nil {
		return done, nil
	}
	if definition.DeletionTimestamp != nil {
		return done, finalizeDefinition(c, definition)
	}

	next := withOwnStatus(definition)
	set := func(kind apiextensionsv1.CustomResourceDefinitionConditionType, holds bool, reason, message string) {
		setDefinitionCondition(next, kind, holds, reason, message, c.Timestamp())
	}
	if reason, name := acceptNames(c, next); reason == "" {
		set(apiextensionsv1.NamesAccepted, true, "NoConflicts", "no conflicts found")
		set(apiextensionsv1.Established, true, "InitialNamesAccepted", "the initial names have been accepted")
	} else {
		set(apiextensionsv1.NamesAccepted, false, reason, fmt.Sprintf("%q is already in use", name))
		if !apihelpers.IsCRDConditionTrue(next, apiextensionsv1.Established) {
			set(apiextensionsv1.Established, false, "NotAccepted", "not all names are accepted")
		}
	}
	if apihelpers.IsProtectedCommunityGroup(definition.Spec.Group) {
		state, message := apihelpers.GetAPIApprovalState(definition.Annotations)
		approved := state == apihelpers.APIApproved
		set(apiextensionsv1.KubernetesAPIApprovalPolicyConformant, approved, approvalReasons[state], message)
	}
	return done, c.UpdateStatus(definition, next)
}

// finalizeDefinition deletes a CRD's objects, and then removes its finalizer. It follows CRDFinalizer.sync.
func finalizeDefinition(c *loop.Context, definition *crd) error {
	if !slices.Contains(definition.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer) {
		return nil
	}
	resource := schema.GroupResource{Group: definition.Spec.Group, Resource: definition.Spec.Names.Plural}
	gone, failed := false, "could not list instances"
	err := readStored(c, resource)
	if err == nil {
		failed = "could not issue all deletes"
		gone, err = deleteAll(c, resource, "")
	}
	if gone {
		return removeFinalizer(c, definition.DeepCopy(), apiextensionsv1.CustomResourceCleanupFinalizer)
	}
	reason, message := "InstanceDeletionInProgress", "CustomResource deletion is in progress"
	if err != nil {
		reason, message = "InstanceDeletionFailed", fmt.Sprintf("%s: %v", failed, err)
	}
	next := withOwnStatus(definition)
	setDefinitionCondition(next, apiextensionsv1.Terminating, true, reason, message, c.Timestamp())
	return errors.Join(err, c.UpdateStatus(definition, next))
}

// withOwnStatus returns a copy of a CRD in which only the status may be changed. It does not copy the schemas.
func withOwnStatus(definition *crd) *crd {
	next := new(*definition)
	next.Status = *definition.Status.DeepCopy()
	return next
}

func setDefinitionCondition(
	definition *crd, kind apiextensionsv1.CustomResourceDefinitionConditionType,
	holds bool, reason, message string, now metav1.Time,
) {
	condition := apiextensionsv1.CustomResourceDefinitionCondition{
		Type:               kind,
		Status:             apiextensionsv1.ConditionStatus(conditionStatus(holds)),
		Reason:             reason,
		Message:            message,
		LastTransitionTime: now,
	}
	switch current := apihelpers.FindCRDCondition(definition, kind); {
	case current == nil:
		definition.Status.Conditions = append(definition.Status.Conditions, condition)
	case current.Reason != reason || current.Message != message:
		*current = condition
	}
}

// acceptNames copies each name that no other CRD of the group has into the status.
// It returns the last conflict, if there is one.
func acceptNames(cluster object.Reader, definition *crd) (reason, name string) {
	resources, kinds := sets.New[string](), sets.New[string]()
	for _, other := range cluster.List(custom.Definitions, "") {
		if !inSameGroup(other, definition.Name) {
			continue
		}
		taken := statusOf(other).Status.AcceptedNames
		resources.Insert(taken.Plural, taken.Singular).Insert(taken.ShortNames...)
		kinds.Insert(taken.Kind, taken.ListKind)
	}
	free := func(taken sets.Set[string], conflict string, names ...string) bool {
		i := slices.IndexFunc(names, taken.Has)
		if i >= 0 {
			reason, name = conflict, names[i]
		}
		return i < 0
	}
	asked, accepted := definition.Spec.Names, &definition.Status.AcceptedNames
	if free(resources, "PluralConflict", asked.Plural) {
		accepted.Plural = asked.Plural
	}
	if free(resources, "SingularConflict", asked.Singular) {
		accepted.Singular = asked.Singular
	}
	if free(resources, "ShortNamesConflict", asked.ShortNames...) {
		accepted.ShortNames = asked.ShortNames
	}
	if free(kinds, "KindConflict", asked.Kind) {
		accepted.Kind = asked.Kind
	}
	if free(kinds, "ListKindConflict", asked.ListKind) {
		accepted.ListKind = asked.ListKind
	}
	accepted.Categories = asked.Categories
	return reason, name
}
