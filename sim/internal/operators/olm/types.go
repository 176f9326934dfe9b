package olm

import (
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/operators/kit"
)

// catalogSource names an image that holds a catalog.
type catalogSource struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Image       string `json:"image"`
		DisplayName string `json:"displayName"`
		Publisher   string `json:"publisher"`
	} `json:"spec"`
	Status struct {
		Connection struct {
			Address string `json:"address,omitempty"`
			State   string `json:"lastObservedState,omitempty"`
		} `json:"connectionState,omitzero"`
	} `json:"status,omitzero"`
}

// subscription asks for a package, and for each later version of it.
type subscription struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Package         string `json:"name"`
		Source          string `json:"source"`
		SourceNamespace string `json:"sourceNamespace"`
		Channel         string `json:"channel"`
		Approval        string `json:"installPlanApproval"`
		StartingCSV     string `json:"startingCSV"`
	} `json:"spec"`
	Status struct {
		State        string `json:"state,omitempty"`
		CurrentCSV   string `json:"currentCSV,omitempty"`
		InstalledCSV string `json:"installedCSV,omitempty"`
		Plan         struct {
			Kind      string `json:"kind"`
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"installPlanRef,omitzero"`
		Conditions kit.Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

// plan is an InstallPlan. It lists the objects of one version, which are created after the plan is approved.
type plan struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Versions []string `json:"clusterServiceVersionNames"`
		Approval string   `json:"approval"`
		Approved bool     `json:"approved"`
	} `json:"spec"`
	Status struct {
		Phase     string      `json:"phase,omitempty"`
		Message   string      `json:"message,omitempty"`
		StartTime metav1.Time `json:"startTime,omitzero"`
		Steps     []step      `json:"plan,omitempty"`
	} `json:"status,omitzero"`
}

type step struct {
	Resolving string `json:"resolving"`
	Resource  struct {
		Group   string `json:"group"`
		Version string `json:"version"`
		Kind    string `json:"kind"`
		Name    string `json:"name"`
	} `json:"resource"`
	Status string `json:"status"`
}

// csv is a ClusterServiceVersion. It describes one version of one operator, and how to run it.
type csv struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              csvSpec `json:"spec"`
	Status            struct {
		Phase              string      `json:"phase,omitempty"`
		Reason             string      `json:"reason,omitempty"`
		Message            string      `json:"message,omitempty"`
		LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
	} `json:"status,omitzero"`
}

type csvSpec struct {
	DisplayName  string        `json:"displayName"`
	Description  string        `json:"description,omitempty"`
	Version      string        `json:"version,omitempty"`
	Replaces     string        `json:"replaces,omitempty"`
	InstallModes []installMode `json:"installModes,omitempty"`
	CRDs         struct {
		Owned []ownedKind `json:"owned,omitempty"`
	} `json:"customresourcedefinitions,omitzero"`
	APIServices struct {
		Owned []ownedKind `json:"owned,omitempty"`
	} `json:"apiservicedefinitions,omitzero"`
	Webhooks []webhook `json:"webhookdefinitions,omitempty"`
	Install  struct {
		Strategy string `json:"strategy"`
		Spec     struct {
			Deployments        []deployment `json:"deployments,omitempty"`
			Permissions        []permission `json:"permissions,omitempty"`
			ClusterPermissions []permission `json:"clusterPermissions,omitempty"`
		} `json:"spec"`
	} `json:"install"`
}

type installMode struct {
	Type      string `json:"type"`
	Supported bool   `json:"supported"`
}

type ownedKind struct {
	Name           string `json:"name"`
	Group          string `json:"group,omitempty"`
	Version        string `json:"version"`
	Kind           string `json:"kind"`
	DeploymentName string `json:"deploymentName,omitempty"`
}

type deployment struct {
	Name string                `json:"name"`
	Spec appsv1.DeploymentSpec `json:"spec"`
}

type permission struct {
	Account string              `json:"serviceAccountName"`
	Rules   []rbacv1.PolicyRule `json:"rules"`
}

type webhook struct {
	Type           string                              `json:"type"`
	GenerateName   string                              `json:"generateName"`
	DeploymentName string                              `json:"deploymentName"`
	Path           *string                             `json:"webhookPath,omitempty"`
	FailurePolicy  *registrationv1.FailurePolicyType   `json:"failurePolicy,omitempty"`
	Rules          []registrationv1.RuleWithOperations `json:"rules,omitempty"`
}

// operatorGroup says which namespaces the operators of its own namespace watch.
type operatorGroup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		TargetNamespaces []string              `json:"targetNamespaces"`
		Selector         *metav1.LabelSelector `json:"selector"`
	} `json:"spec"`
	Status struct {
		Namespaces []string `json:"namespaces,omitempty"`
	} `json:"status,omitzero"`
}

// summary is an Operator object. It gives one name to everything that belongs to an installed package.
type summary struct {
	metav1.ObjectMeta `json:"metadata"`
}

func kind(version, name string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "operators.coreos.com", Version: version, Kind: name}
}

func (*catalogSource) CustomKind() schema.GroupVersionKind { return kind("v1alpha1", "CatalogSource") }
func (*subscription) CustomKind() schema.GroupVersionKind  { return kind("v1alpha1", "Subscription") }
func (*plan) CustomKind() schema.GroupVersionKind          { return kind("v1alpha1", "InstallPlan") }
func (*csv) CustomKind() schema.GroupVersionKind           { return kind("v1alpha1", "ClusterServiceVersion") }
func (*operatorGroup) CustomKind() schema.GroupVersionKind { return kind("v1", "OperatorGroup") }
func (*summary) CustomKind() schema.GroupVersionKind       { return kind("v1", "Operator") }

// Labels.
const (
	labelCopiedFrom     = "olm.copiedFrom"
	labelOwner          = "olm.owner"
	labelOwnerNamespace = "olm.owner.namespace"
	// labelPart is followed by an Operator's name.
	labelPart = "operators.coreos.com/"
)

// The phases of a ClusterServiceVersion.
const (
	pending      = "Pending"
	installReady = "InstallReady"
	installing   = "Installing"
	succeeded    = "Succeeded"
	failed       = "Failed"
	replacing    = "Replacing"
	deleting     = "Deleting"
)
