package kubectl

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/cli-runtime/pkg/resource"
	"sigs.k8s.io/kustomize/api/types"
)

// kubectl opens the value of -f itself, either as a file on the host or as a URL through net/http's default
// transport. So each value is replaced with a URL on manifestHost, and requests for that URL are answered from memory.
const manifestHost = "manifests.oplab.invalid"

// offered maps the URLs that commands are using now to their contents.
// Learners share a process, so each URL is random and cannot be guessed.
var offered sync.Map

func serveManifests() {
	http.DefaultTransport.(*http.Transport).RegisterProtocol("http", offerTransport{})
}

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
	// names holds pairs: a URL, then the name that the user gave.
	names []string
}

// offer returns the URL at which upstream can read data.
func (m *manifests) offer(name string, data []byte) string {
	url := "http://" + manifestHost + "/" + rand.Text() + "/"
	offered.Store(url, data)
	m.names = append(m.names, url, name)
	return url
}

// adaptFilenames replaces files, folders, "-", addresses on the offline web and a kustomization with URLs.
func adaptFilenames(k *client, cmd *cobra.Command) error {
	flag := cmd.Flag("filename").Value.(pflag.SliceValue)
	given := flag.GetSlice()
	if dir := valueOf(cmd, "kustomize"); dir != "" {
		if len(given) > 0 {
			return errors.New("only one of -f or -k can be specified")
		}
		data, err := kustomize(k, dir, types.LoadRestrictionsRootOnly)
		return errors.Join(err, cmd.Flags().Set("kustomize", ""), flag.Replace([]string{k.manifests.offer(dir, data)}))
	}
	if valueOf(cmd, "raw") != "" && len(given) == 1 {
		data, err := loadManifest(k, given[0])
		k.stdin.Reader = bytes.NewReader(data)
		return errors.Join(err, flag.Replace([]string{"-"}))
	}

	var urls []string
	for _, name := range given {
		names := manifestFiles(k, name, valueOf(cmd, "recursive") == "true")
		if len(names) == 0 {
			return fmt.Errorf("error reading %v: recognized file extensions are %v", given, resource.FileExtensions)
		}
		for _, name := range names {
			data, err := loadManifest(k, name)
			if err != nil {
				return err
			}
			if name == "-" {
				name = "STDIN"
			}
			urls = append(urls, k.manifests.offer(name, data))
		}
	}
	return flag.Replace(urls)
}

// valueOf returns a flag's value, or "" if the command has no such flag.
func valueOf(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// manifestFiles returns the manifest files in a folder. If name is not a folder, it returns name itself.
func manifestFiles(k *client, name string, recursive bool) (names []string) {
	entries, err := k.Files.ReadDir(name)
	if err != nil || name == "-" {
		return []string{name}
	}
	for _, entry := range entries {
		switch inside := path.Join(name, entry.Name); {
		case entry.IsDir && recursive:
			names = append(names, manifestFiles(k, inside, true)...)
		case !entry.IsDir && slices.Contains(resource.FileExtensions, path.Ext(inside)):
			names = append(names, inside)
		}
	}
	return names
}

func loadManifest(k *client, name string) ([]byte, error) {
	if strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://") {
		return k.Fetch(name)
	}
	data, err := k.Read(name)
	if errors.Unwrap(err) != nil { // The error says why the lab has no such file.
		return nil, fmt.Errorf("the path %q does not exist: %w", name, lowered(err))
	}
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
