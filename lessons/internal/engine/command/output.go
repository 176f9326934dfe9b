package command

import (
	"io"
	"slices"
	"strings"
	"sync"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// maxOutput is how many bytes of a line's output are kept.
const maxOutput = 32 << 10

// output collects what a line produces. It has a lock because the commands of a pipeline run at the same time.
type output struct {
	mu        sync.Mutex
	parts     []play.Output
	written   int
	manifests []observe.Manifest
}

func (o *output) add(part play.Output) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := maxOutput - o.written
	if room <= 0 {
		return
	}
	o.written += len(part.Text)
	if len(part.Text) >= room {
		part.Text = strings.ToValidUTF8(part.Text[:room], "") + "\n(the rest is cut off)\n"
	}
	last := len(o.parts) - 1
	if last >= 0 && o.parts[last].Stream == part.Stream && part.Stream != play.Typed {
		o.parts[last].Text += part.Text
	} else {
		o.parts = append(o.parts, part)
	}
}

func (o *output) addManifest(manifest observe.Manifest) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.manifests = append(o.manifests, manifest)
}

func (o *output) copyParts() []play.Output {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.parts)
}

func (o *output) copyManifests() []observe.Manifest {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.manifests)
}

func (o *output) writer(stream play.Stream) io.Writer { return streamWriter{o, stream} }

type streamWriter struct {
	output *output
	stream play.Stream
}

func (w streamWriter) Write(data []byte) (int, error) {
	w.output.add(play.Output{Text: string(data), Stream: w.stream})
	return len(data), nil
}

// Tail returns the last lines of some output, indented so that they can follow an error message.
func Tail(output string) string {
	const kept = 15
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	return "    " + strings.Join(lines[max(0, len(lines)-kept):], "\n    ")
}
