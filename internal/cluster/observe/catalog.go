package observe

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/object"
)

// Catalog holds everything that the lab itself provides, as opposed to what a learner writes.
// It is shared, so it must not be changed.
type Catalog struct {
	// Initial holds the objects that every new cluster starts with.
	Initial []*object.Object
	// Files and Charts are sorted by address.
	Files  []CatalogFile
	Charts []CatalogChart
}

// CatalogFile is a manifest that installs a real project, or a part of one. The lab's copy is simplified.
type CatalogFile struct {
	Address string
	// LabOnly is true if the address does not exist outside the lab.
	LabOnly bool
	// Objects have the defaults that the API server gives to built-in kinds.
	Objects []*unstructured.Unstructured
}

// CatalogChart is one version of a Helm chart, at one address.
type CatalogChart struct {
	Name, Version string
	// Address is the address of the chart's repository. If it starts with oci://, it is the address of the chart.
	Address string
	// Alias is the usual name for the repository in helm repo add. It is empty for an oci:// address.
	Alias   string
	LabOnly bool
	// Templates maps each template's path to its text.
	Templates map[string]string
}
