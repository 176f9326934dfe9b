package builtin

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/loop"
)

// The controllers here read the store, which always works. Upstream's read through the API server, so a conversion
// webhook that is down stops them. These functions make the same read, where a webhook could make it fail.

// readPreferred reads an object, or all objects if name is empty, in the version that discovery prefers.
func readPreferred(c *loop.Context, resource schema.GroupResource, namespace, name string) error {
	definition := custom.Read(c.Get(custom.Definitions, "", resource.String()))
	if definition == nil || !definition.HasWebhook {
		return nil
	}
	return readVersion(c, resource.WithVersion(definition.PreferredVersion), namespace, name)
}

// readStored reads all objects in the storage version. Those that were written in an older version need the webhook.
func readStored(c *loop.Context, resource schema.GroupResource) error {
	definition := custom.Read(c.Get(custom.Definitions, "", resource.String()))
	if definition == nil || !definition.HasWebhook {
		return nil
	}
	return readVersion(c, resource.WithVersion(definition.StorageVersion), "", "")
}

func readVersion(c *loop.Context, resource schema.GroupVersionResource, namespace, name string) error {
	err := loop.Dynamic{Context: c, Resource: resource, Namespace: namespace}.Read(name)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
