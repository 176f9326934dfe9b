package tools

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/certtext"
)

var (
	isoFormats = map[string]string{
		"date": "%F", "hours": "%FT%H%:z", "minutes": "%FT%R%:z", "seconds": "%FT%T%:z", "ns": "%FT%T,%N%:z",
	}
	rfc3339Formats = map[string]string{"date": "%F", "seconds": "%F %T%:z", "ns": "%F %T.%N%:z"}
)

func date(f *pflag.FlagSet) action {
	utc := f.BoolP("utc", "u", false, "use UTC, which is the only zone here")
	when := f.StringP("date", "d", "", "print `TIME`, such as 2030-01-02, @1700000000 or '2 hours ago'")
	iso := optional(f, "iso-8601", "I", "date", "print ISO 8601 down to `UNIT`: date, hours, minutes, seconds or ns")
	rfc3339 := f.String("rfc-3339", "", "print RFC 3339 down to `UNIT`: date, seconds or ns")
	email := f.BoolP("rfc-email", "R", false, "print as in an email's header")
	return func(r *run) error {
		if err := r.expect(0, 1); err != nil {
			return err
		}
		if zone := r.Env["TZ"]; !*utc && !slices.Contains([]string{"", "UTC", "UTC0", "Etc/UTC"}, zone) {
			return fmt.Errorf("TZ is %s, but only UTC is supported in this lab", quote(zone))
		}
		format, known := "%a %b %e %T %Z %Y", true
		switch {
		case len(r.operands) == 1:
			if format, known = strings.CutPrefix(r.operands[0], "+"); !known {
				return errors.New("a format starts with +; to move the cluster's clock, use sleep")
			}
		case *iso != "":
			format, known = byPrefix(isoFormats, *iso)
		case *rfc3339 != "":
			format, known = byPrefix(rfc3339Formats, *rfc3339)
		case *email:
			format = "%a, %d %b %Y %T %z"
		}
		if !known {
			return usageErrorf("invalid unit %s", quote(*iso+*rfc3339))
		}
		t, understood := parseDate(*when, r.Clock.Now().UTC())
		if !understood {
			return fmt.Errorf("invalid date %s", quote(*when))
		}
		r.print(strftime(t.UTC(), format), "\n")
		return nil
	}
}

func byPrefix(formats map[string]string, prefix string) (string, bool) {
	for unit, format := range formats {
		if strings.HasPrefix(unit, prefix) {
			return format, true
		}
	}
	return "", false
}

var nanoseconds = regexp.MustCompile(`%%|%[1-9]?N`)

// strftime adds GNU's %N to the library's conversions.
func strftime(t time.Time, format string) string {
	return timefmt.Format(t, nanoseconds.ReplaceAllStringFunc(format, func(verb string) string {
		if verb == "%%" {
			return verb
		}
		places, _ := strconv.Atoi(strings.Trim(verb, "%N"))
		return fmt.Sprintf("%09d", t.Nanosecond())[:cmp.Or(places, 9)]
	}))
}

var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime,
	"2006-01-02 15:04:05 UTC", "2006-01-02 15:04", time.DateOnly, certtext.TimeLayout,
	"Mon Jan _2 15:04:05 UTC 2006", time.ANSIC, time.RFC1123Z, "Mon, 02 Jan 2006 15:04:05 GMT",
}

var (
	dateWords = strings.NewReplacer(
		"yesterday",
		"-1 day",
		"tomorrow",
		"+1 day",
		"today",
		"",
		"now",
		"",
		"next",
		"+1",
		"last",
		"-1",
	)
	dateShift = regexp.MustCompile(`(?:([-+]?) *(\d{1,9}) *)?(sec|min|hour|day|week|month|year)(?:ond|ute)?s?( ago)?`)
)

// parseDate reads a time, or shifts such as "2 days ago", or a time and then shifts.
func parseDate(text string, now time.Time) (time.Time, bool) {
	if epoch, found := strings.CutPrefix(text, "@"); found {
		seconds, err := strconv.ParseInt(epoch, 10, 48)
		return time.Unix(seconds, 0), err == nil
	}
	text = dateWords.Replace(text)
	base := strings.TrimSpace(dateShift.ReplaceAllString(text, ""))
	t, understood := now, base == ""
	for _, layout := range dateLayouts {
		if parsed, err := time.Parse(layout, base); err == nil {
			t, understood = parsed, true
		}
	}
	for _, shift := range dateShift.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(shift[1] + cmp.Or(shift[2], "1"))
		if shift[4] != "" {
			n = -n
		}
		by := map[string]int{shift[3]: n}
		t = time.Date(t.Year()+by["year"], t.Month()+time.Month(by["month"]), t.Day()+by["day"]+7*by["week"],
			t.Hour()+by["hour"], t.Minute()+by["min"], t.Second()+by["sec"], t.Nanosecond(), t.Location())
	}
	return t, understood
}
