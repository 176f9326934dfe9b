package web

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"time"

	"oplab/internal/play"
)

// Options say where a server keeps things, and whom it serves. The zero value is a server for one machine.
type Options struct {
	// Data is the folder for learners' progress and for classes. If it is empty, they last only as long as the server.
	Data string
	// Addr is where the server listens, and URL, such as "https://lab.example", is how others reach it.
	// With no URL, the address in a QR code is worked out from the request and from Addr.
	Addr *net.TCPAddr
	URL  string
	// TeacherKey, unless it is empty, must be typed to create a class.
	TeacherKey string
	// EmbedOrigins, such as "https://docs.example" or "https://*.example", are the sites that may frame a widget.
	// With none, any site may.
	EmbedOrigins []string
	// Kiosk, unless it is nil, makes the site one for a shared touch screen.
	Kiosk *Kiosk
}

// Kiosk is the set-up of a shared touch screen.
type Kiosk struct {
	// Lessons are the ids of those on offer. With none, they are those that need no typing.
	Lessons []string
	// Idle is how long a visitor may do nothing before the warning. Zero means [KioskIdle].
	Idle time.Duration
}

// KioskIdle is the default of [Kiosk.Idle].
const KioskIdle = 90 * time.Second

var originPattern = regexp.MustCompile(`^(?i)https?://(\*\.)?([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?/?$`)

func (o Options) check(course *play.Course) error {
	for _, origin := range o.EmbedOrigins {
		if !originPattern.MatchString(origin) {
			return fmt.Errorf("%q cannot be an embed origin: write a scheme and a host, with no path, such as https://docs.example", origin)
		}
	}
	if parts := originPattern.FindStringSubmatch(o.URL); o.URL != "" && (parts == nil || parts[1] != "") {
		return fmt.Errorf("%q cannot be the server's URL: write a scheme and a host, with no path, such as https://lab.example", o.URL)
	}
	if o.Kiosk == nil {
		return nil
	}
	for _, id := range o.Kiosk.Lessons {
		if !slices.Contains(course.Lessons(), course.Lesson(id)) {
			return fmt.Errorf("the kiosk has no lesson called %q; the course has %s", id, idsOf(course.Lessons()))
		}
	}
	if o.Kiosk.Idle < 0 {
		return fmt.Errorf("the kiosk's idle time cannot be %v", o.Kiosk.Idle)
	}
	if len(o.Kiosk.lessonsOf(course)) == 0 {
		return fmt.Errorf("every lesson needs typing, so name those for the kiosk; the course has %s", idsOf(course.Lessons()))
	}
	return nil
}

func idsOf(lessons []*play.Lesson) (ids []string) {
	for _, lesson := range lessons {
		ids = append(ids, lesson.ID)
	}
	return ids
}
