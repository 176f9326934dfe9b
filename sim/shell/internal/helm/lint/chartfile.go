package lint

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/asaskevich/govalidator"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"oplab/sim/shell/internal/helm/chartfs"
)

const chartfile = chartutil.ChartfileName

// checkChartfile follows rules.Chartfile.
func checkChartfile(l *linter) {
	if l.checkFolder(chartfile) == nil {
		l.report(support.ErrorSev, chartfile, "should be a file, not a directory")
	}
	var m chart.Metadata
	text, err := l.read(chartfile)
	if err == nil {
		err = yaml.Unmarshal(text, &m)
	}
	if err != nil {
		l.report(support.ErrorSev, chartfile, "unable to parse YAML\n\t%w", err)
		return
	}
	if err := yaml.UnmarshalStrict(text, &chart.Metadata{}); err != nil {
		l.report(support.WarningSev, chartfile, "failed to strictly parse chart metadata file\n\t%w", err)
	}
	// Parsing into the metadata turns a number into a string, so the types are read from a second, untyped form.
	var untyped map[string]any
	_ = yaml.Unmarshal(text, &untyped)

	l.failed(chartfile, checkName(m.Name))
	l.failed(chartfile, checkAPIVersion(m.APIVersion))
	l.failed(chartfile, checkIsString(untyped, "version"))
	l.failed(chartfile, checkVersion(m.Version))
	l.failed(chartfile, checkIsString(untyped, "appVersion"))
	l.failed(chartfile, checkMaintainers(m.Maintainers))
	checkLinks(l, m)
	checkNewerFields(l, m)
	if _, err := semver.StrictNewVersion(m.Version); err != nil {
		l.report(support.WarningSev, chartfile, "version '%s' is not a valid SemVerV2", m.Version)
	}
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("name is required")
	case name != path.Base(name):
		return fmt.Errorf("chart name %q is invalid", name)
	}
	return nil
}

func checkAPIVersion(version string) error {
	const choices = `The value must be either "v1" or "v2"`
	switch version {
	case chart.APIVersionV1, chart.APIVersionV2:
		return nil
	case "":
		return errors.New("apiVersion is required. " + choices)
	}
	return fmt.Errorf("apiVersion '%s' is not valid. %s", version, choices)
}

func checkIsString(fields map[string]any, key string) error {
	value, isSet := fields[key]
	if _, isString := value.(string); isString || !isSet {
		return nil
	}
	return fmt.Errorf("%s should be of type string but it's of type %T", key, value)
}

func checkVersion(text string) error {
	const lowest = "0.0.0-0"
	switch version, err := semver.NewVersion(text); {
	case text == "":
		return errors.New("version is required")
	case err != nil:
		return fmt.Errorf("version '%s' is not a valid SemVer", text)
	case !version.GreaterThan(semver.MustParse(lowest)):
		return fmt.Errorf("version %q is less than or equal to %q", version, lowest)
	}
	return nil
}

// checkMaintainers returns the first problem only.
func checkMaintainers(maintainers []*chart.Maintainer) error {
	for _, person := range maintainers {
		if person == nil {
			return errors.New("a maintainer entry is empty")
		}
		if person.Name == "" {
			return errors.New("each maintainer requires a name")
		}
		const invalid = "invalid %s '%s' for maintainer '%s'"
		if person.Email != "" && !govalidator.IsEmail(person.Email) {
			return fmt.Errorf(invalid, "email", person.Email, person.Name)
		}
		if person.URL != "" && !govalidator.IsURL(person.URL) {
			return fmt.Errorf(invalid, "url", person.URL, person.Name)
		}
	}
	return nil
}

func checkLinks(l *linter, m chart.Metadata) {
	isBroken := func(url string) bool { return !govalidator.IsRequestURL(url) }
	if i := slices.IndexFunc(m.Sources, isBroken); i >= 0 {
		l.report(support.ErrorSev, chartfile, "invalid source URL '%s'", m.Sources[i])
	}
	switch {
	case m.Icon == "":
		l.report(support.InfoSev, chartfile, "icon is recommended")
	case isBroken(m.Icon):
		l.report(support.ErrorSev, chartfile, "invalid icon URL '%s'", m.Icon)
	}
}

// checkNewerFields reports the fields that need apiVersion v2.
func checkNewerFields(l *linter, m chart.Metadata) {
	if m.APIVersion == chart.APIVersionV2 {
		return
	}
	if m.Type != "" {
		l.report(support.ErrorSev, chartfile,
			"chart type is not valid in apiVersion '%s'. It is valid in apiVersion 'v2'", m.APIVersion)
	}
	if len(m.Dependencies) > 0 {
		l.report(support.ErrorSev, chartfile,
			"dependencies are not valid in the Chart file with apiVersion '%s'. They are valid in apiVersion 'v2'",
			m.APIVersion)
	}
}

// checkSubcharts compares the dependencies in Chart.yaml with the charts folder. It follows rules.Dependencies.
func checkSubcharts(l *linter) {
	c, err := chartfs.Load(l.files, l.dir)
	if err != nil {
		l.report(support.ErrorSev, "", "unable to load chart\n\t%w", err)
		return
	}
	var declared, present []string
	for _, dependency := range c.Metadata.Dependencies {
		declared = append(declared, dependency.Name)
	}
	for _, subchart := range c.Dependencies() {
		present = append(present, subchart.Name())
	}
	if names := without(present, declared); names != "" {
		l.report(support.ErrorSev, l.dir, "chart metadata is missing these dependencies: %s", names)
	}
	if names := without(declared, present); names != "" {
		l.report(support.WarningSev, l.dir, "chart directory is missing these dependencies: %s", names)
	}
}

// without joins the names that are not among the others.
func without(names, others []string) string {
	isOther := func(name string) bool { return slices.Contains(others, name) }
	return strings.Join(slices.DeleteFunc(slices.Clone(names), isOther), ",")
}
