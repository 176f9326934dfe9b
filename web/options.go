package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/capacity"
	"oplab/web/internal/address"
	"oplab/web/internal/app"
	"oplab/web/internal/learners"
	"oplab/web/internal/request"
	"oplab/web/internal/store"
)

// Options say where a server keeps things, and whom it serves. The zero value is a server for one machine.
type Options struct {
	// Data is the folder for learners' progress and for classes. If it is empty, they last only as long as the server.
	// If it is a postgres:// URL, the server is one of any number of replicas.
	Data string
	// PeerAddr is where a replica listens for the other replicas. By default, it listens on any port of the host from
	// which it reaches the database.
	PeerAddr string
	// Addr is where the server listens. On loopback, the server refuses requests for any name but the machine's own
	// and the URL's.
	Addr *net.TCPAddr
	// URL is how others reach the server, such as "https://lab.example" or "https://example.com/lab".
	// If it is empty, the address in a QR code is worked out from the request and from Addr.
	URL string
	// TrustedProxies are the peers whose X-Forwarded-For, -Host and -Proto headers count.
	TrustedProxies []netip.Prefix
	// TeacherKey, unless it is empty, must be typed to create a class.
	TeacherKey string
	// EmbedOrigins, such as "https://docs.example" or "https://*.example", are the sites that may frame a widget.
	// With none, any site may.
	EmbedOrigins []string
	// Kiosk, unless it is nil, makes the site one for a shared touch screen.
	Kiosk *Kiosk

	// MaxLearners is how many learners may be in memory. The same number of visitors of widgets and kiosks may be too.
	MaxLearners int
	// Idle is how long a cluster in which nothing is done stays in memory.
	Idle time.Duration
	// Keep is how long progress is kept after a learner's last visit.
	Keep time.Duration
	// MaxData is how many bytes the database may take.
	// By default, it is half of the room on the disk, or 4 GiB in PostgreSQL.
	MaxData int64
	// MaxMemory is how many bytes the server and its workers may use.
	// By default, it is what the machine or the container has.
	MaxMemory int64
	// ClusterThreads is how many threads may run clusters and save them at one time. The process's other threads are
	// left to answer learners' actions. By default, it is one less than GOMAXPROCS, and at least one.
	ClusterThreads int
}

// Kiosk is the set-up of a shared touch screen.
type Kiosk struct {
	// Lessons are the ids of the lessons on offer. With none, those are the lessons that need no typing.
	Lessons []string
	// Idle is how long a visitor may do nothing before the warning. Zero means [KioskIdle].
	Idle time.Duration
}

// KioskIdle is the default of [Kiosk.Idle].
const KioskIdle = 90 * time.Second

// WithDefaults returns the options with each limit that is zero set to its default.
func (o Options) WithDefaults() Options {
	o.MaxLearners = cmp.Or(o.MaxLearners, 2000)
	o.Idle = cmp.Or(o.Idle, 30*time.Minute)
	o.Keep = cmp.Or(o.Keep, request.CookieLifetime*time.Second)
	o.MaxData = cmp.Or(o.MaxData, store.DefaultBudget(o.Data))
	o.ClusterThreads = cmp.Or(o.ClusterThreads, max(1, runtime.GOMAXPROCS(0)-1))
	if o.MaxMemory == 0 {
		o.MaxMemory = capacity.Available()
	}
	return o
}

func (o Options) config() (app.Config, error) {
	public, err := url.Parse(strings.TrimSuffix(o.URL, "/"))
	memory := capacity.Divide(o.MaxMemory)
	return app.Config{
		Data:         o.Data,
		PeerAddr:     o.PeerAddr,
		Site:         address.Site{Listen: o.Addr, Public: public, TrustedProxies: o.TrustedProxies},
		TeacherKey:   o.TeacherKey,
		EmbedOrigins: o.EmbedOrigins,
		Kiosk:        o.Kiosk.config(),
		Limits: learners.Limits{
			Learners:     o.MaxLearners,
			SessionBytes: memory.Sessions,
			WorkerBytes:  memory.Workers,
			Threads:      o.ClusterThreads,
		},
		Idle:    o.Idle,
		Keep:    o.Keep,
		MaxData: o.MaxData,
	}, err
}

func (k *Kiosk) config() *app.Kiosk {
	if k == nil {
		return nil
	}
	return &app.Kiosk{LessonIDs: k.Lessons, Idle: cmp.Or(k.Idle, KioskIdle)}
}

const hostPattern = `([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?`

var (
	originPattern = regexp.MustCompile(`^(?i)https?://(\*\.)?` + hostPattern + `/?$`)
	urlPattern    = regexp.MustCompile(`^(?i)https?://` + hostPattern + `(/[\w~-][\w.~-]*)*/?$`)
)

func (o Options) check(course *play.Course) error {
	for _, origin := range o.EmbedOrigins {
		if !originPattern.MatchString(origin) {
			return fmt.Errorf("%q cannot be an embed origin: "+
				"write a scheme and a host, with no path, such as https://docs.example", origin)
		}
	}
	if o.URL != "" && !urlPattern.MatchString(o.URL) {
		return fmt.Errorf("%q cannot be the server's URL: "+
			"write a scheme, a host and any plain path, such as https://example.com/lab", o.URL)
	}
	if o.MaxLearners < 0 || o.Idle < 0 || o.Keep < 0 || o.MaxData < 0 || o.MaxMemory < 0 || o.ClusterThreads < 0 {
		return errors.New("a limit cannot be less than zero")
	}
	if o.Kiosk != nil {
		return o.Kiosk.check(course)
	}
	return nil
}

func (k *Kiosk) check(course *play.Course) error {
	ids := course.LessonIDs()
	for _, id := range k.Lessons {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("the kiosk has no lesson called %q; the course has %s", id, ids)
		}
	}
	if k.Idle < 0 {
		return fmt.Errorf("the kiosk's idle time cannot be %v", k.Idle)
	}
	if len(k.config().Lessons(course)) == 0 {
		return fmt.Errorf("every lesson needs typing, so name those for the kiosk; the course has %s", ids)
	}
	return nil
}
