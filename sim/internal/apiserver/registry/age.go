package registry

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"
)

// Age prints how long before now something happened, as kubectl's tables do.
func Age(then, now time.Time) string {
	if then.IsZero() {
		return "<unknown>"
	}
	return duration.HumanDuration(now.Sub(then))
}
