package page

import (
	"context"
	"hash/maphash"
	"log/slog"
	"time"

	"github.com/a-h/templ"

	"oplab/web/internal/notify"
	"oplab/web/internal/protocol"
	"oplab/web/internal/sched"
)

// frameGap is the least time between two frames. A busy cluster changes far more often than a page can be drawn.
const frameGap = 40 * time.Millisecond

// SendFunc delivers an update to the browser. It may be called from two goroutines at once.
// An error means that the browser has gone.
type SendFunc func(context.Context, protocol.Update) error

// Feed draws a frame of a live page whenever something has changed, and sends only the fragments that differ from
// those that the browser has. A lesson's page has one, and so does each page of a class.
type Feed struct {
	// Changed asks for a frame.
	Changed notify.Notifier
	// RefreshEvery, unless it is zero, also draws a frame after each such period, for a page that shows ages.
	RefreshEvery time.Duration

	// hurry lets the next frame skip the gap and the scheduler.
	hurry     notify.Notifier
	scheduler *sched.Scheduler
	rewrite   func([]byte) []byte
	// sent holds a hash of each fragment that the browser has, by position.
	sent map[int]uint64
}

// NewFeed returns a feed whose first frame is due. rewrite, which may be nil, changes the HTML of each fragment.
func NewFeed(rewrite func(html []byte) []byte) *Feed {
	return &Feed{Changed: notify.New(), hurry: notify.New(), rewrite: rewrite, sent: map[int]uint64{}}
}

// Hurry says that the next frame answers an action, and must not wait.
func (f *Feed) Hurry() { f.hurry.Notify() }

// Run sends what draw returns, until ctx ends, send fails, or an update has told the browser to leave the page.
func (f *Feed) Run(ctx context.Context, draw func() protocol.Update, send SendFunc) {
	refresh := time.Tick(f.RefreshEvery) // It is nil for a period of zero.
	for {
		select {
		case <-f.Changed:
		case <-refresh:
		case <-ctx.Done():
			return
		}
		if !f.sendFrame(ctx, draw, send) {
			return
		}
		select {
		case <-time.After(frameGap):
		case <-f.hurry:
			f.Hurry() // The frame itself must see it too.
		}
	}
}

// sendFrame reports whether more frames should follow.
func (f *Feed) sendFrame(ctx context.Context, draw func() protocol.Update, send SendFunc) bool {
	if !f.hurry.Clear() {
		defer f.scheduler.Urgent(f.hurry)()
	}
	next := draw()
	if ctx.Err() != nil || next.ChangesPage() && send(ctx, next) != nil {
		return false
	}
	return !next.IsLast()
}

var fragmentSeed = maphash.MakeSeed()

// Diff draws a page's fragments, and returns those that differ from what it last returned. Call it only from draw.
func (f *Feed) Diff(fragments ...templ.Component) (changed []string) {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	for i, fragment := range fragments {
		buffer.Reset()
		if err := fragment.Render(context.Background(), buffer); err != nil {
			slog.Error("a fragment could not be drawn", "error", err)
		}
		html := buffer.Bytes()
		if f.rewrite != nil {
			html = f.rewrite(html)
		}
		if hash := maphash.Bytes(fragmentSeed, html); hash != f.sent[i] {
			f.sent[i] = hash
			changed = append(changed, string(html))
		}
	}
	return changed
}
