package connect

import (
	"cmp"
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/yaml"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/validation"

	"oplab/internal/cluster/observe"
)

// Factory returns the factory that kubectl's commands and Helm use to create their clients.
func (c *Connection) Factory() cmdutil.Factory {
	return factory{cmdutil.NewFactory(cmdutil.NewMatchVersionFlags(c)), c}
}

// Names returns the names of a kind's objects in the current namespace, or none if they cannot be listed.
func (c *Connection) Names(kind string) (names []string) {
	found, _ := c.Factory().NewBuilder().Unstructured().NamespaceParam(c.CurrentNamespace()).DefaultNamespace().
		ResourceTypeOrNameArgs(true, kind).Flatten().Do().Infos()
	for _, info := range found {
		names = append(names, info.Name)
	}
	return names
}

// factory leaves validation to the server, as kubectl does when OpenAPI shows that the server supports that.
type factory struct {
	cmdutil.Factory
	c *Connection
}

func (f factory) Validator(directive string) (validation.Schema, error) {
	if directive == metav1.FieldValidationIgnore {
		return validation.NullSchema{}, nil
	}
	return f, nil
}

// ValidateBytes makes the one check that kubectl always makes on the client, and reports the manifest to a lesson.
func (f factory) ValidateBytes(data []byte) error {
	data, err := yaml.ToJSON(data)
	if err != nil {
		return err
	}
	if err := checkType(data); err != nil {
		return err
	}
	var manifest metav1.PartialObjectMetadata
	_ = json.Unmarshal(data, &manifest) // The server reports a malformed manifest, with the real error message.
	if manifest.APIVersion == "" || manifest.Kind == "" {
		return nil
	}

	mapper, err := f.ToRESTMapper()
	if err != nil {
		return err
	}
	kind := manifest.GroupVersionKind()
	_, err = mapper.RESTMapping(kind.GroupKind(), kind.Version)
	f.c.call.Offered(observe.Manifest{
		Kind:      kind,
		Name:      manifest.Name,
		Namespace: cmp.Or(manifest.Namespace, f.c.CurrentNamespace()),
		Unknown:   meta.IsNoMatchError(err),
	})
	return nil
}

// checkType follows kubectl's getObjectKind.
// It decodes into a map, because decoding into a struct would accept "apiversion" as apiVersion.
func checkType(data []byte) error {
	var fields map[string]any
	if json.Unmarshal(data, &fields) != nil || fields == nil {
		return errors.New("invalid object to validate")
	}
	var problems []error
	for _, name := range []string{"apiVersion", "kind"} {
		switch value, isString := fields[name].(string); {
		case fields[name] == nil:
			problems = append(problems, errors.New(name+" not set"))
		case !isString:
			problems = append(problems, errors.New(name+" isn't string type"))
		case name == "apiVersion":
			_, err := schema.ParseGroupVersion(value)
			problems = append(problems, err)
		}
	}
	return utilerrors.NewAggregate(problems)
}
