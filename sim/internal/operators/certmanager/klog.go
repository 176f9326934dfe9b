package certmanager

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oplab/sim/internal/loop"
)

// sources says where in the real program each message is logged, since klog prints that.
var sources = map[string]string{
	"starting cert-manager controller":                                          "controller.go:76",
	"starting controller":                                                       "controller.go:257",
	"Attempting to acquire leader lease...":                                     "leaderelection.go:258",
	"Successfully acquired lease":                                               "leaderelection.go:272",
	"Error retrieving lease lock":                                               "leaderelection.go:461",
	"Error initially creating lease lock":                                       "leaderelection.go:477",
	"Failed to update lease":                                                    "leaderelection.go:509",
	"Failed to renew lease":                                                     "leaderelection.go:304",
	"error retrieving resource lock":                                            "leaderelection.go:331",
	"Failed to watch":                                                           "reflector.go:227",
	"re-queuing item due to error processing":                                   "controller.go:155",
	"Certificate must be re-issued":                                             "trigger_controller.go:238",
	"Setting lastTransitionTime for Certificate condition":                      "conditions.go:217",
	"Found status change for Certificate condition; setting lastTransitionTime": "conditions.go:201",
	"Setting lastTransitionTime for CertificateRequest condition":               "conditions.go:285",
	"garbage collecting old certificate request revision":                       "revisionmanager_controller.go:151",
	"starting cert-manager webhook":                                             "webhook.go:46",
	"Updated cert-manager TLS certificate":                                      "dynamic_source.go:299",
	"starting cert-manager ca-injector":                                         "cainjector.go:47",
	"Updated object":                                                            "reconciler.go:137",
}

// klog prints the error first, then the logger's name, then the other details.
func klog(logger string) *loop.LogFormat {
	return &loop.LogFormat{
		Line: func(at time.Time, level, message string, details []string) string {
			if !slices.Contains(details, "logger") {
				position := 0
				if slices.Contains(details, "err") {
					position = 2
				}
				details = slices.Insert(slices.Clone(details), position, "logger", logger)
			}
			return fmt.Sprintf("%s%s %7d %s] %q%s",
				strings.ToUpper(level[:1]), at.Format("0102 15:04:05.000000"), 1,
				cmp.Or(sources[message], "main.go:1"), message, loop.Pairs(" %s=%q", details))
		},
		Failed: func(c *loop.Context, _ loop.Key, err error) {
			c.Log("error", "re-queuing item due to error processing", "err", err.Error())
		},
	}
}
