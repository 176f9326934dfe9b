package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/pflag"

	"oplab/internal/limits/capacity"
	"oplab/web"
)

const day = 24 * time.Hour

type serveFlags struct {
	*pflag.FlagSet
	addr, metricsAddr, lessons string
	tlsCert, tlsKey            string
	logFormat, logLevel        string
	site                       web.Options
	proxies                    []string
	keepDays                   uint16
	maxDataMB, maxMemoryMB     uint32
	isKiosk                    bool
	kiosk                      web.Kiosk
}

func newServeFlags(set *pflag.FlagSet) *serveFlags {
	f := &serveFlags{FlagSet: set}
	f.StringVar(&f.addr, "addr", "127.0.0.1:8080", "the address to listen on; port 0 picks a free one")
	f.StringVar(&f.site.Data, "data", filepath.Join(xdg.DataHome, "oplab"),
		"the `folder` for learners' progress, or a postgres:// URL for several replicas")
	f.StringVar(&f.site.PeerAddr, "peer-addr", "",
		"with PostgreSQL, the `address` at which other replicas reach this one (default: worked out)")
	f.StringVar(&f.lessons, "lessons", "", "a `folder` of your own lessons, which are reloaded when you save them")
	f.StringVar(&f.site.TeacherKey, "teacher-key", "",
		"the `key` that creating a class takes (default: one is made, unless on loopback)")
	f.StringSliceVar(&f.site.EmbedOrigins, "embed-origins", nil,
		"the `sites` that may frame a widget, such as https://docs.example (default: any)")

	f.BoolVar(&f.isKiosk, "kiosk", false, "serve a shared touch screen")
	f.StringSliceVar(&f.kiosk.Lessons, "kiosk-lessons", nil,
		"the `ids` of the kiosk's lessons (default: those that need no typing)")
	f.DurationVar(&f.kiosk.Idle, "kiosk-idle", web.KioskIdle, "how long the kiosk waits for a touch before it warns")

	f.StringVar(&f.site.URL, "url", "",
		"the `address` at which others reach the server, with any sub-path (default: worked out)")
	f.StringSliceVar(&f.proxies, "trusted-proxies", nil,
		"the `addresses` or ranges whose X-Forwarded headers count, such as 10.0.0.0/8 (default: none)")
	f.StringVar(&f.tlsCert, "tls-cert", "", "a PEM `file` with the certificate and its chain, to serve HTTPS")
	f.StringVar(&f.tlsKey, "tls-key", "", "a PEM `file` with the certificate's key")
	f.StringVar(&f.metricsAddr, "metrics-addr", "", "an `address` of its own for Prometheus' /metrics (default: none)")
	f.StringVar(&f.logFormat, "log-format", "text", "text or json")
	f.StringVar(&f.logLevel, "log-level", "info",
		"the least `level` to log: debug, which has each request, info, warn or error")

	defaults := web.Options{}.WithDefaults()
	f.IntVar(&f.site.MaxLearners, "max-learners", defaults.MaxLearners,
		"how many learners may be in at once, and as many widgets")
	f.DurationVar(&f.site.Idle, "idle", defaults.Idle, "how long a cluster in which nothing is done stays in memory")
	f.Uint16Var(&f.keepDays, "keep-days", uint16(defaults.Keep/day),
		"how many `days` progress is kept after a learner's last visit")
	f.Uint32Var(&f.maxDataMB, "max-data-mb", 0,
		"how many `MiB` the database may take (default: half of the room on its disk, or 4096 in PostgreSQL)")
	f.Uint32Var(&f.maxMemoryMB, "max-memory-mb", 0,
		"how many `MiB` of memory the server and its workers may use (default: what the machine or container has)")
	return f
}

// withoutSpaces removes the spaces that people put after the commas in a list.
func withoutSpaces(list []string) []string { return strings.Fields(strings.Join(list, " ")) }

// options checks the flags, and converts them to the server's options.
func (f *serveFlags) options() (options web.Options, err error) {
	options = f.site
	options.TeacherKey = strings.TrimSpace(options.TeacherKey)
	options.Keep = time.Duration(f.keepDays) * day
	options.MaxData = int64(f.maxDataMB) << 20
	options.MaxMemory = cmp.Or(int64(f.maxMemoryMB)<<20, capacity.Available())
	options.EmbedOrigins = withoutSpaces(options.EmbedOrigins)
	f.kiosk.Lessons = withoutSpaces(f.kiosk.Lessons)
	scheme, _, isURL := strings.Cut(options.Data, "://")
	switch given := f.Changed; {
	case options.Data == "" || isURL && scheme != "postgres" && scheme != "postgresql":
		return options, errors.New("--data takes a folder, or a URL that starts with postgres://")
	case f.isKiosk && options.TeacherKey != "":
		return options, errors.New("a kiosk holds no classes, so it takes no --teacher-key")
	case isURL && options.TeacherKey == "" && !f.isKiosk:
		return options, errors.New("replicas must agree on the key that creating a class takes: " +
			"give each the same --teacher-key")
	case !isURL && options.PeerAddr != "":
		return options, errors.New("--peer-addr needs --data postgres://…")
	case given("embed-origins") && len(options.EmbedOrigins) == 0:
		return options, errors.New("--embed-origins takes at least one site; leave it out to allow any")
	case options.MaxLearners <= 0 || f.keepDays == 0 || given("max-data-mb") && f.maxDataMB == 0:
		return options, errors.New("--max-learners, --keep-days and --max-data-mb each take a number from 1 up")
	case given("max-memory-mb") && f.maxMemoryMB < capacity.Least>>20:
		return options, fmt.Errorf("--max-memory-mb takes a number from %d up", capacity.Least>>20)
	case options.Idle < time.Second:
		return options, errors.New("--idle takes a time of a second or more, such as 30m")
	case f.kiosk.Idle <= 0:
		return options, errors.New("--kiosk-idle takes a time such as 90s")
	case f.isKiosk:
		options.Kiosk = &f.kiosk
	case given("kiosk-lessons") || given("kiosk-idle"):
		return options, errors.New("--kiosk-lessons and --kiosk-idle need --kiosk")
	}
	options.TrustedProxies, err = parsePrefixes(withoutSpaces(f.proxies))
	return options, err
}

func parsePrefixes(texts []string) (all []netip.Prefix, _ error) {
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if one, oneErr := netip.ParseAddr(text); oneErr == nil {
			prefix, err = one.Prefix(one.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies takes addresses and ranges, such as 127.0.0.1 or 10.0.0.0/8, "+
				"and %q is neither", text)
		}
		all = append(all, prefix)
	}
	return all, nil
}

// tlsConfig returns nil for plain HTTP.
func (f *serveFlags) tlsConfig() (*tls.Config, error) {
	if f.tlsCert == "" && f.tlsKey == "" {
		return nil, nil
	}
	if f.tlsCert == "" || f.tlsKey == "" {
		return nil, errors.New("--tls-cert and --tls-key need each other")
	}
	pair, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key cannot be used: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

func (f *serveFlags) logger(to io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level takes debug, info, warn or error, not %q", f.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); strings.ToLower(f.logFormat) {
	case "text":
		return slog.New(slog.NewTextHandler(to, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(to, options)), nil
	}
	return nil, fmt.Errorf("--log-format takes text or json, not %q", f.logFormat)
}
