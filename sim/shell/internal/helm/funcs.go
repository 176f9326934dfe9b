package helm

import (
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"oplab/sim/shell/internal/command"
)

var sprigFuncs = sync.OnceValue(sprig.TxtFuncMap)

// clockFuncs replaces the template functions that would read the wall clock with ones that read the cluster's clock.
func clockFuncs(clock command.Clock) template.FuncMap {
	// Sprig takes a number for seconds since 1970, and any other value that is not a time for the present.
	asTime := func(value any) time.Time {
		switch value := value.(type) {
		case time.Time:
			return value
		case int:
			return time.Unix(int64(value), 0)
		case int64:
			return time.Unix(value, 0)
		}
		return clock.Now()
	}
	dateInZone := func(layout string, value any, zone string) string {
		return sprigFuncs()["dateInZone"].(func(string, any, string) string)(layout, asTime(value), zone)
	}
	return template.FuncMap{
		"now":            clock.Now,
		"ago":            func(value any) string { return clock.Now().Sub(asTime(value)).Round(time.Second).String() },
		"date":           func(layout string, value any) string { return dateInZone(layout, value, "UTC") },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,
		"htmlDate":       func(value any) string { return dateInZone(time.DateOnly, value, "UTC") },
		"htmlDateInZone": func(value any, zone string) string { return dateInZone(time.DateOnly, value, zone) },
		"durationRound": func(value any) string {
			if since, isTime := value.(time.Time); isTime {
				value = int64(clock.Now().Sub(since))
			}
			return sprigFuncs()["durationRound"].(func(any) string)(value)
		},
	}
}
