package chartfs

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// CheckSchemas calls [CheckSchema] for a chart and all its subcharts. Its error is worded like Helm's own.
func CheckSchemas(c *chart.Chart) error {
	if err := CheckSchema(c.Schema); err != nil {
		const heading = "values don't meet the specifications of the schema(s) in the following chart(s)"
		return fmt.Errorf("%s:\n%s:\n%w", heading, c.Name(), err)
	}
	for _, subchart := range c.Dependencies() {
		if err := CheckSchemas(subchart); err != nil {
			return err
		}
	}
	return nil
}

// CheckSchema refuses a values.schema.json that does not compile on its own. It must be called before Helm validates
// any values, because Helm would follow a reference to the host's files or to the network.
func CheckSchema(text []byte) error {
	const location = "file:///values.schema.json"
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil // Helm stops at the same point, and reports it.
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoading{})
	if err := compiler.AddResource(location, schema); err != nil {
		return err
	}
	_, err = compiler.Compile(location)
	return err
}

type noLoading struct{}

func (noLoading) Load(string) (any, error) {
	return nil, errors.New("in the lab, a schema can refer only to itself; " +
		"move the definition into its $defs, or use --skip-schema-validation")
}
