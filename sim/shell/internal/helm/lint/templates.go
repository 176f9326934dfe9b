package lint

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"oplab/sim/shell/internal/helm/chartfs"
)

// checkTemplates renders the chart, and checks what its own templates give. It follows rules.Templates.
func checkTemplates(l *linter) {
	const folder = "templates/"
	if !l.has(folder) {
		l.report(support.WarningSev, folder, "directory does not exist")
		return
	}
	if l.failed(folder, l.checkFolder(folder)) {
		return
	}
	c, err := chartfs.Load(l.files, l.dir)
	if l.failed(folder, err) {
		return
	}
	rendered, err := render(l, c)
	if l.failed(folder, err) || rendered == nil {
		return
	}
	for _, file := range c.Templates {
		extension := path.Ext(file.Name)
		if !slices.Contains([]string{".yaml", ".yml", ".tpl", ".txt"}, extension) {
			l.report(support.ErrorSev, file.Name,
				"file extension '%s' not valid. Valid extensions are .yaml, .yml, .tpl, or .txt", extension)
		}
		isYAML := strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml")
		if isYAML && !checkManifest(l, file.Name, rendered[path.Join(c.Name(), file.Name)]) {
			return
		}
	}
}

// render returns the output of each template, by its path. If the values of the chart and its subcharts cannot be
// combined, it returns nothing and no error, because helm lint does not report that.
func render(l *linter, c *chart.Chart) (map[string]string, error) {
	if chartutil.ProcessDependencies(c, l.Values) != nil {
		return nil, nil
	}
	values, err := util.CoalesceValues(c, l.Values)
	if err != nil {
		return nil, nil
	}
	if !l.SkipSchemaValidation {
		if err := chartfs.CheckSchemas(c); err != nil {
			return nil, err
		}
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = l.KubeVersion
	release := common.ReleaseOptions{Name: "test-release", Namespace: l.Namespace}
	values, err = util.ToRenderValuesWithSchemaValidation(c, values, release, capabilities, l.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}
	renderer := engine.Engine{LintMode: true, CustomTemplateFuncs: lenientFuncs(l)}
	return renderer.RenderWithContext(context.Background(), c, values)
}

// lenientFuncs returns the functions for templates. Helm's own required and fail would write their messages to the
// process's log, which a learner does not see.
func lenientFuncs(l *linter) template.FuncMap {
	funcs := template.FuncMap{
		"required": func(message string, value any) any {
			switch value {
			case nil:
				l.Log.Warn("missing required value", "message", message)
				return ""
			case "":
				l.Log.Warn("missing required values", "message", message)
			}
			return value
		},
		"fail": func(message string) string {
			l.Log.Info("funcMap fail", "message", message)
			return ""
		},
	}
	maps.Copy(funcs, l.Funcs)
	return funcs
}
