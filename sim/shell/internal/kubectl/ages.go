package kubectl

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"oplab/sim/shell/internal/command"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/cmd/describe"
	"k8s.io/kubectl/pkg/cmd/events"
)

// kubectl describe and kubectl events compute ages from the wall clock. To get the right ages, this file shifts the
// times in each response by the difference between the two clocks. It shifts only times that are printed as ages.

var (
	eventTime    = regexp.MustCompile(`"(firstTimestamp|lastTimestamp|eventTime|lastObservedTime)":"([^"]+)"`)
	deletionTime = regexp.MustCompile(`"(deletionTimestamp)":"([^"]+)"`)
	creationTime = regexp.MustCompile(`"(creationTimestamp)":"([^"]+)"`)
	// ageOfDeletion matches the paths of the kinds that describe shows as "Terminating (lasts 5s)".
	ageOfDeletion = regexp.MustCompile(`^/api/v1/.*(pods|persistentvolumes|persistentvolumeclaims)/[^/]+$`)
)

func describeCommand(k *client) *cobra.Command {
	k.intercept(shiftTimes(k.Clock)) //nolint:bodyclose // kubectl closes the response.
	return describe.NewCmdDescribe("kubectl", k.factory, k.streams)
}

func eventsCommand(k *client) *cobra.Command {
	cmd := events.NewCmdEvents(k.factory, k.streams)
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if valueOf(cmd, "output") == "" {
			k.intercept(shiftTimes(k.Clock)) //nolint:bodyclose // kubectl closes the response.
		}
	}
	return cmd
}

// shiftTimes returns an interceptor that shifts the times in responses from the cluster's clock to the wall clock.
func shiftTimes(clock command.Clock) func(*http.Request, http.RoundTripper) (*http.Response, error) {
	return func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		var times *regexp.Regexp
		switch {
		case strings.HasSuffix(r.URL.Path, "/events"):
			times = eventTime
		case ageOfDeletion.MatchString(r.URL.Path):
			times = deletionTime
		case r.URL.Path == "/api/v1/pods" && strings.Contains(r.URL.RawQuery, "spec.nodeName"):
			times = creationTime // describe node lists the node's pods, with their ages.
		default:
			return next.RoundTrip(r)
		}
		r.Header.Set("Accept", "application/json")
		response, err := next.RoundTrip(r)
		if err == nil {
			body := response.Body
			response.Body = &shifted{ReadCloser: body, lines: bufio.NewReader(body), times: times, now: clock.Now}
		}
		return response, err
	}
}

// shifted is a response body whose times are shifted as it is read. Each line is a list, an object or a watch event.
type shifted struct {
	io.ReadCloser
	lines  *bufio.Reader
	times  *regexp.Regexp
	now    func() time.Time
	unread bytes.Reader
}

func (s *shifted) Read(p []byte) (int, error) {
	if s.unread.Len() == 0 {
		line, err := s.lines.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		shift := time.Since(s.now())
		s.unread.Reset(s.times.ReplaceAllFunc(line, func(field []byte) []byte {
			parts := s.times.FindSubmatch(field)
			at, err := time.Parse(time.RFC3339, string(parts[2]))
			if err != nil {
				return field
			}
			return fmt.Appendf(nil, "%q:%q", parts[1], at.Add(shift).Format(metav1.RFC3339Micro))
		}))
	}
	return s.unread.Read(p)
}
