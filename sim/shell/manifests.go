package shell

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/cli-runtime/pkg/resource"

	"oplab/sim/internal/operators"
)

// kubectl opens the value of -f itself: a file on the host, or a URL through net/http's default
// transport. So each value is swapped for a URL on this host, which is answered from memory.
const manifestHost = "manifests.oplab.invalid"

var (
	// offered maps the URLs that commands are using now to their contents.
	offered    sync.Map
	lastOffer  atomic.Int64
	serveOffer = sync.OnceFunc(func() { http.DefaultTransport.(*http.Transport).RegisterProtocol("http", offerTransport{}) })
)

type offerTransport struct{}

func (offerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != manifestHost {
		return nil, http.ErrSkipAltProtocol
	}
	data, found := offered.Load(r.URL.String())
	if !found {
		return &http.Response{StatusCode: http.StatusNotFound, Status: "404 Not Found", Body: http.NoBody}, nil
	}
	// kubectl reads a file by its byte order mark, if it has one.
	text := transform.NewReader(bytes.NewReader(data.([]byte)), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(text)}, nil
}

// manifests is what one command was given with -f.
type manifests struct {
	call
	// names holds pairs: a URL, then the name that the user gave.
	names []string
}

// redirect replaces files, folders, "-" and addresses on the offline web with URLs.
func (m *manifests) redirect(flag pflag.SliceValue) error {
	serveOffer()
	var urls []string
	for _, given := range flag.GetSlice() {
		for _, name := range m.expand(given) {
			data, err := m.load(name)
			if err != nil {
				return err
			}
			url := fmt.Sprintf("http://%s/%d/", manifestHost, lastOffer.Add(1))
			offered.Store(url, data)
			if name == "-" {
				name = "STDIN"
			}
			urls, m.names = append(urls, url), append(m.names, url, name)
		}
	}
	return flag.Replace(urls)
}

// expand returns the manifests in a folder, or else the name itself.
func (m *manifests) expand(name string) []string {
	entries, err := fs.ReadDir(m.files.root(), locate(m.Dir, name))
	if err != nil {
		return []string{name}
	}
	var names []string
	for _, entry := range entries {
		if slices.Contains(resource.FileExtensions, path.Ext(entry.Name())) {
			names = append(names, path.Join(name, entry.Name()))
		}
	}
	return names
}

func (m *manifests) load(name string) ([]byte, error) {
	if strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://") {
		return operators.Fetch(name)
	}
	data, err := m.read(name)
	if err != nil {
		return nil, fmt.Errorf("the path %q does not exist", name)
	}
	return data, nil
}

func (m *manifests) close() {
	for pair := range slices.Chunk(m.names, 2) {
		offered.Delete(pair[0])
	}
}

// naming returns a writer that puts the user's names back into kubectl's messages.
func (m *manifests) naming(w io.Writer) io.Writer { return namingWriter{w, m} }

type namingWriter struct {
	w io.Writer
	m *manifests
}

func (n namingWriter) Write(data []byte) (int, error) {
	if !bytes.Contains(data, []byte(manifestHost)) {
		return n.w.Write(data)
	}
	_, err := strings.NewReplacer(n.m.names...).WriteString(n.w, string(data))
	return len(data), err
}
