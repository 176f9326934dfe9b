package terminals

import "regexp"

// commonErrors pairs Kubernetes' error messages with advice for the learner. The first pattern that matches is used.
var commonErrors = []struct {
	pattern *regexp.Regexp
	// help may refer to the pattern's groups as $1, $2 and so on.
	help string
}{
	{
		regexp.MustCompile(`yaml: line (\d+): found (?:a tab character|character that cannot start any token)`),
		"Look for a tab on line $1, or just after. YAML is indented with spaces only.",
	},
	{
		regexp.MustCompile(`no matches for kind "([^"]{1,80})" in version "([^"]{1,120})"`),
		"This cluster has no kind $1 in $2. Apply its CRD first, or check the spelling with kubectl api-resources.",
	},
	{
		regexp.MustCompile(`doesn't have a resource type "([^"]{1,120})"`),
		"No kind here goes by the name $1. kubectl api-resources lists the ones that do exist; a CRD adds more.",
	},
	{
		regexp.MustCompile(`User "([^"]{1,160})" cannot (\w+) resource "([^"]{1,120})"`),
		"No role lets $1 $2 $3. A Role that allows it, and a RoleBinding to that user, would.",
	},
	{
		regexp.MustCompile(`failed calling webhook "([^"]{1,160})"`),
		"The API server must ask $1 first, and got no answer. " +
			"Check that its operator's pod is ready: kubectl get pods -A.",
	},
	{
		regexp.MustCompile(`unknown field "([^"]{1,160})"|\.(\S{1,160}): field not declared in schema`),
		"This kind has no field $1$2. Check its spelling and its indentation; kubectl explain lists the fields.",
	},
}

// helpWith returns one line of advice on a command's stderr, or "" if it has none of the common errors.
func helpWith(stderr string) string {
	for _, common := range commonErrors {
		if match := common.pattern.FindStringSubmatchIndex(stderr); match != nil {
			return string(common.pattern.ExpandString(nil, common.help, stderr, match))
		}
	}
	return ""
}
