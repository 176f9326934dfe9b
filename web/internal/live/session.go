// Package live runs each visitor's clusters at a pace that a person can follow, and saves them as they change.
package live

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
	"oplab/internal/limits/budget"
)

// maxWatchers is how many tabs may show one learner's lesson.
const maxWatchers = 8

// Errors that a learner sees.
var (
	ErrTooManyTabs = fmt.Errorf("This lesson is open in %d tabs, which is the limit. Close one to go on here.", maxWatchers)
	errClosed      = errors.New("This page is out of date. Load it again.")
	errOurs        = errors.New("Something broke in the lab itself, so this step has started again. The server's log has the details.")
)

// Clock is the state of the time controls.
type Clock struct {
	Paused bool
	Speed  string
	// Awaited is true while a line in a terminal waits for the cluster.
	Awaited bool
	// Unsaved is why the last save failed, or empty.
	Unsaved string
	// Connected is true while a downloaded kubeconfig works.
	Connected bool
	// Actions numbers the latest action, for the page to send back as [play.Intent.Seen].
	Actions int
}

// Session is one learner's run of one lesson. It has a timer only while a page is watching
// and something is ahead, so an idle one costs no CPU.
type Session struct {
	lesson    *play.Lesson
	keeper    *keeper
	turns     *turns
	share     share
	allowance *allowance.Allowance
	account   *budget.Account
	// shortage, which may be nil, is told when the server's memory is short.
	shortage func()
	guest    bool
	// tokenMark is in every ServiceAccount token that the session's clusters issue.
	tokenMark string

	closed, asleep, erased atomic.Bool
	// leaving is true from when it is chosen to be dropped.
	leaving atomic.Bool
	closing sync.Once
	// lastSave is the error of the save that closing made.
	lastSave error
	// touched is when the learner last did anything.
	touched atomic.Pointer[time.Time]

	mu    sync.Mutex
	run   play.Run
	clock Clock
	// size is the run's, in bytes, as last measured. presentSize is the part that the learner is working on.
	size, presentSize int
	// ending is true from when the run may no longer change, because its last save is about to be made.
	ending  bool
	repeats repeats
	// stepping runs a paused cluster up to its next natural stop.
	stepping bool
	// watchers says of each page whether it keeps the clock running.
	watchers map[Bell]bool
	// latecomers are the pages that came while the session was ending. They are rung when it has closed.
	latecomers []Bell
	// left is when a page last closed.
	left    time.Time
	trouble troubles
	// unstarted starts the line that waits for its turn, if there is one.
	unstarted func()

	timer *time.Timer
	// due is when the timer fires, and since is when the cluster's clock last caught up with the wall's.
	due, since time.Time

	// notice is for the first page that asks.
	notice string
	// labs has one for each workspace that has been on show, and lab is the latest. A lesson with no terminal has none.
	labs    []*lab
	lab     *lab
	newDesk deskMaker
	// connection is nil unless a downloaded kubeconfig works.
	connection *Connection
}

// NewSession returns a session that has no terminal and is never saved.
func NewSession(run play.Run) *Session {
	s := &Session{run: run, tokenMark: rand.Text(), clock: Clock{Speed: "1"}, watchers: map[Bell]bool{}}
	s.Touch()
	return s
}

// Watch rings a bell whenever there is something new to show, and keeps the clock running until stop is called.
func (s *Session) Watch(bell Bell) (stop func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.watchers) == maxWatchers {
		return nil, ErrTooManyTabs
	}
	if s.ending {
		s.latecomers = append(s.latecomers, bell)
		return func() {}, nil
	}
	s.catchUp()
	s.watchers[bell] = true
	s.turns.countPages(1)
	s.schedule()
	s.attended(true)
	s.keep(true)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, watching := s.watchers[bell]; watching {
			delete(s.watchers, bell)
			s.turns.countPages(-1)
		}
		s.left = time.Now()
		s.schedule()
		s.attended(len(s.watchers) > 0)
	}, nil
}

// Rest says whether a watcher only looks. The clock stands still while they all do.
func (s *Session) Rest(bell Bell, resting bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if running, watching := s.watchers[bell]; watching && running == resting {
		s.catchUp()
		s.watchers[bell] = !resting
		s.schedule()
	}
}

// InExam reports whether the session is a sitting of the exam.
func (s *Session) InExam() bool { return s.lesson.ID == play.ExamID }

// Closed reports whether the session has left memory. A page that loads again gets its successor.
func (s *Session) Closed() bool { return s.closed.Load() }

// Notice returns, once, anything that the learner should be told, such as how the session was opened.
func (s *Session) Notice() (notice string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	notice, s.notice = s.notice, ""
	return notice
}

// Show calls draw with the current screen, which it must not keep.
func (s *Session) Show(draw func(play.Screen, Clock)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.allowance.Spend(time.Now())
	s.clock.Actions = s.repeats.number()
	draw(s.run.Screen(), s.clock)
}

// Do carries out an intent. Its error is a sentence for the learner.
func (s *Session) Do(intent play.Intent) (err error) {
	time.Sleep(s.allowance.Rest())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending {
		return errClosed
	}
	if s.repeats.has(intent) {
		return nil
	}
	if err := s.checkRoomFor(intent); err != nil {
		return err
	}
	defer s.allowance.Spend(time.Now())
	defer s.publish(true)
	defer s.survive(&err)
	s.catchUp()

	switch intent.Do {
	case Pause, Resume:
		s.toPresent()
		s.clock.Paused, s.stepping = intent.Do == Pause, false
	case Revoke:
		s.disconnect()
	case Step:
		s.toPresent()
		s.clock.Paused, s.stepping = true, true
	case Speed:
		if Speeds[intent.Item] == 0 {
			return fmt.Errorf("There is no speed called %.20q.", intent.Item)
		}
		s.clock.Speed = intent.Item
		s.stopTimer()
	default:
		if err = s.carryOut(intent); err == nil {
			s.repeats.note(intent)
		}
		if err == nil && !intent.OnlyLooks() {
			s.noteWork()
		}
		if err == nil && intent.Do == play.StepController {
			s.clock.Paused, s.stepping = true, false
		}
		if err == nil && (intent.Do == play.Open || intent.Do == play.Continue) {
			s.clock.Paused = false // A pause left over from another step would look like a fault.
		}
	}
	return err
}

// toPresent leaves an earlier moment, and reports whether one was on show.
func (s *Session) toPresent() bool {
	screen := s.run.Screen()
	inPast := screen.Timeline.InPast()
	if inPast {
		_ = s.run.Do(play.Intent{Do: play.Rewind, Step: screen.Step.ID.Value}) // The present is always there.
	}
	return inPast
}

// Disturb runs a line on the learner's cluster, and reports whether that has changed it.
func (s *Session) Disturb(script play.Script) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending {
		return false
	}
	defer s.publish(true)
	defer s.survive(new(error))
	s.catchUp()
	return s.run.RunDrill(script)
}

func (s *Session) publish(byLearner bool) {
	s.followLabs()
	s.measure()
	s.schedule()
	if s.notify(); s.unstarted == nil {
		s.keep(byLearner)
	}
}

func (s *Session) notify() {
	for bell := range s.watchers {
		bell.Ring()
	}
}

// survive keeps a bug in one learner's cluster from ending the process for everyone.
func (s *Session) survive(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("a lesson failed", "cause", cause, "stack", string(debug.Stack()))
		*err = errors.Join(errOurs, s.resetAfterPanic())
	}
}

// resetAfterPanic prefers a reset that can be undone. That reads the cluster, so it may meet the same bug.
func (s *Session) resetAfterPanic() (err error) {
	defer func() {
		if recover() != nil {
			err = s.run.Restart()
		}
	}()
	return s.run.Do(play.Intent{Do: play.Reset, Step: s.run.Screen().Step.ID.Value})
}

// Close saves and ends the session, and rings its pages. Learners closes those that it holds.
// A second call waits for the first. The error is that of the last save.
func (s *Session) Close() error {
	s.closing.Do(func() { s.lastSave = s.close() })
	return s.lastSave
}

func (s *Session) close() error {
	s.mu.Lock()
	s.startLine()
	s.ending = true
	labs := s.labs
	s.mu.Unlock()
	for _, l := range labs {
		l.desk.Close() // It waits for lines that may need the lock.
	}

	s.mu.Lock()
	s.attended(true)
	s.disconnect()
	s.stopTimer()
	pages := s.watchers
	s.watchers = map[Bell]bool{}
	s.turns.countPages(-len(pages))
	if k := s.keeper; k != nil {
		k.stopped = true
		k.dirty = k.dirty || slices.ContainsFunc(labs, (*lab).hasNewFiles)
	}
	s.mu.Unlock()

	err := s.save()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Close()
	s.account.Close()
	s.closed.Store(true)
	for _, bell := range slices.AppendSeq(s.latecomers, maps.Keys(pages)) {
		bell.Ring()
	}
	return err
}
