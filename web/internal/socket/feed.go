package socket

import (
	"context"

	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
)

// FeedPage is a [Page] that has no lesson behind it, such as the teacher's console.
type FeedPage struct {
	Feed *page.Feed
	Draw func() protocol.Update
	// OnMessage may be nil, and messages are then ignored.
	OnMessage func(protocol.Message) error
}

// Run implements [Page].
func (p FeedPage) Run(ctx context.Context, send page.SendFunc) { p.Feed.Run(ctx, p.Draw, send) }

// Handle implements [Page].
func (p FeedPage) Handle(m protocol.Message) error {
	if p.OnMessage == nil {
		return nil
	}
	defer p.Feed.Hurry()
	return p.OnMessage(m)
}
