package web

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"oplab/internal/lesson/play"
)

// BenchmarkVote has a hall join from one address and vote within a time. The server saves to disk.
// A vote has arrived when the projector's socket delivers a tally that counts as many as had been sent with it.
func BenchmarkVote(b *testing.B) {
	const hall = 300
	for _, within := range []time.Duration{5 * time.Second, time.Second, time.Millisecond} {
		b.Run("within-"+within.String(), func(b *testing.B) {
			builtin, err := course()
			must(b, err)
			c := newVisitor(b, listen(b, serverOf(b, builtin, b.TempDir()))).teach("lesson=tour")
			c.order("do=hold&step=tour/meet-an-operator")
			c.admits("First") // The step's start is built.

			started, sockets := time.Now(), make([]socket, hall)
			for i := range sockets {
				sockets[i] = c.admits(fmt.Sprint("Learner ", i)).connect("meet-an-operator")
				sockets[i].await("The class is voting")
				go sockets[i].drain()
			}
			joining, projector := time.Since(started), c.dial(c.console+"/projector/live")

			var waits []time.Duration
			for b.Loop() {
				c.order("do=vote-again")
				projector.await(fmt.Sprintf(">0 of %d have voted", hall))
				time.Sleep(2 * time.Second) // The room reads the question.
				waits = append(waits, timeVotes(b, sockets, projector, within)...)
			}
			slices.Sort(waits)
			b.ReportMetric(joining.Seconds(), "s-for-all-to-join")
			b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (s socket) drain() {
	for err := error(nil); err == nil; {
		_, _, err = s.Read(s.t.Context())
	}
}

func timeVotes(b *testing.B, voters []socket, projector socket, within time.Duration) (waits []time.Duration) {
	var voting sync.WaitGroup
	defer voting.Wait()
	sent := make(chan time.Time, len(voters))
	for _, s := range voters {
		voting.Go(func() {
			time.Sleep(rand.N(within))
			sent <- time.Now()
			s.send(play.Choose, "nobody")
		})
	}
	for len(waits) < len(voters) {
		frame := projector.await("have voted")
		arrived := time.Now()
		for counted, _ := strconv.Atoi(find(b, frame, `(\d+) of \d+ have voted`)); len(waits) < counted; {
			waits = append(waits, arrived.Sub(<-sent))
		}
	}
	return waits
}
