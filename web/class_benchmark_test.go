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
	"oplab/web/internal/webtest"
)

// BenchmarkVote has a lecture hall join from one address, and vote within a time. The server saves to disk.
// A vote has arrived when the projector receives a tally of as many votes as had been sent up to that vote.
func BenchmarkVote(b *testing.B) {
	const hall = 300
	for _, within := range []time.Duration{5 * time.Second, time.Second, time.Millisecond} {
		b.Run("within-"+within.String(), func(b *testing.B) {
			c := webtest.Visit(b, serverOf(b, builtinCourse(b), Options{Data: b.TempDir()})).CreateClass("lesson=tour")
			c.Act("do=hold&step=tour/meet-an-operator")
			c.Admit("First") // This builds the step's starting cluster.

			started := time.Now()
			sockets := make([]webtest.Socket, hall)
			for i := range sockets {
				sockets[i] = c.Admit(fmt.Sprint("Learner ", i)).Connect("tour", "meet-an-operator")
				sockets[i].Await("The class is voting")
				go sockets[i].Drain()
			}
			joining := time.Since(started)
			projector := c.Dial(c.Console + "/projector/live")

			var waits []time.Duration
			for b.Loop() {
				c.Act("do=vote-again")
				projector.Await(fmt.Sprintf(">0 of %d have voted", hall))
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

// timeVotes has everyone vote at a random moment within a time, and returns how long each vote took to arrive.
func timeVotes(b *testing.B, voters []webtest.Socket, projector webtest.Socket, within time.Duration) []time.Duration {
	var waits []time.Duration
	var voting sync.WaitGroup
	defer voting.Wait()
	sent := make(chan time.Time, len(voters))
	for _, s := range voters {
		voting.Go(func() {
			time.Sleep(rand.N(within))
			sent <- time.Now()
			s.Send(play.Choose, "nobody")
		})
	}
	for len(waits) < len(voters) {
		frame := projector.Await("have voted")
		arrived := time.Now()
		counted, err := strconv.Atoi(find(b, frame, `(\d+) of \d+ have voted`))
		must(b, err)
		for len(waits) < counted {
			waits = append(waits, arrived.Sub(<-sent))
		}
	}
	return waits
}
