package session

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/limits/allowance"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/web/internal/controls"
	"oplab/web/internal/memory"
	"oplab/web/internal/notify"
	"oplab/web/internal/progress"
	"oplab/web/internal/sched"
)

// Config has a session's surroundings. The zero value gives a session that has no terminals and is never saved.
type Config struct {
	Lesson *play.Lesson
	// NewShells returns the shells in which a lab's commands run.
	NewShells func(*Lab, *memfs.FS) console.Environment

	// Store is where the session is saved, and Saved is the learner's place as it is stored there now.
	Store Store
	Saved progress.Place
	// LargeSaves is shared by the sessions of a server.
	LargeSaves SaveLimiter

	Scheduler *sched.Scheduler
	// Quota is closed with the session.
	Quota *memory.Quota
	// Notice is shown on the first page that opens.
	Notice string
}

// Session is one learner's run of one lesson. It is safe for concurrent use.
type Session struct {
	lesson    *play.Lesson
	scheduler *sched.Scheduler
	usage     sched.Usage
	allowance *allowance.Allowance
	quota     *memory.Quota
	// saver is nil if the session is never saved.
	saver *saver

	closed, idle, erased atomic.Bool
	// touched is when the learner last did anything.
	touched atomic.Pointer[time.Time]
	// close runs shutDown once.
	close func() error

	mu    sync.Mutex
	run   play.Run
	clock clock
	labs  labs
	// connection is nil unless a downloaded kubeconfig works.
	connection *Connection
	// size is the memory that the run and its terminals take, as last measured.
	size play.Size
	// closing is true from when the run may no longer change, because its last save is about to be made.
	closing bool
	// pending starts a shell line of the lesson that is waiting for the scheduler. It is nil if there is none.
	pending func()
	repeats repeatFilter
	errors  errorTracker
	notice  string

	// pages says for each open page whether it keeps the clock running.
	pages map[notify.Notifier]bool
	// latePages opened while the session was closing. They are notified when it has closed.
	latePages []notify.Notifier
	// lastWatched is when a page last closed.
	lastWatched time.Time
}

// New returns a session that owns a run. It must be closed.
func New(run play.Run, config Config) *Session {
	s := &Session{
		lesson:    config.Lesson,
		scheduler: config.Scheduler,
		allowance: allowance.New(config.Scheduler.Crowded),
		quota:     config.Quota,
		run:       run,
		clock:     clock{run: run, speed: controls.Initial().Speed},
		notice:    config.Notice,
		pages:     map[notify.Notifier]bool{},
	}
	if s.quota == nil {
		s.quota = memory.Unlimited()
	}
	if config.Store != nil {
		s.saver = newSaver(s, config)
	}
	s.close = sync.OnceValue(s.shutDown)
	s.Touch()

	s.mu.Lock()
	defer s.mu.Unlock()
	if config.NewShells != nil && config.Lesson.HasLab() {
		s.labs = newLabs(s, config.NewShells)
	}
	s.labs.sync()
	s.measure()
	return s
}

// Lesson returns the lesson that the session was opened for.
func (s *Session) Lesson() *play.Lesson { return s.lesson }

// InExam reports whether the session is an exam.
func (s *Session) InExam() bool { return s.lesson.ID == play.ExamID }

// Quota returns the session's share of memory.
func (s *Session) Quota() *memory.Quota { return s.quota }

// Scheduler returns the scheduler that the session's work waits for, which may be nil.
func (s *Session) Scheduler() *sched.Scheduler { return s.scheduler }

// Show calls draw with the current screen, and with the lock held. draw must not keep the screen.
func (s *Session) Show(draw func(play.Screen, controls.State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.allowance.Spend(time.Now())
	draw(s.run.Screen(), controls.State{
		Paused:    s.clock.paused,
		Speed:     s.clock.speed,
		Awaited:   s.labs.awaited,
		Unsaved:   s.saver.lastFailure(),
		Connected: s.connection != nil,
		Actions:   s.repeats.number(),
	})
}

// TakeNotice returns anything that the learner should be told, such as how the session was opened, and forgets it.
func (s *Session) TakeNotice() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	notice := s.notice
	s.notice = ""
	return notice
}

// RepeatedError returns the error that the learner has most recently met again in this step, or the zero value.
func (s *Session) RepeatedError() progress.RepeatedError {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.errors.repeated
}

// Lab returns the lab whose workspace has a name, or nil. A lesson's lab has the empty name, and each task of an exam
// has a lab that is named by the task's number.
func (s *Session) Lab(name string) *Lab {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lab := s.labs.named(name); lab != nil && s.run.Workspace() != nil {
		return lab
	}
	return nil
}

// Measure brings the session's quota up to date after its terminals have been given a long text.
func (s *Session) Measure() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.measure()
}

// measure is called with the lock held.
func (s *Session) measure() {
	if s.quota.Account() == nil {
		return
	}
	s.size = s.run.Size()
	for _, lab := range s.labs.all {
		s.size.Present += lab.terminals.Bytes()
	}
	s.quota.Measure(s.size)
}

// Closed reports whether the session has left memory. A page that loads again gets a new session.
func (s *Session) Closed() bool { return s.closed.Load() }

// Close saves and ends the session, and notifies its pages. It returns the error of that last save.
// A second call waits for the first, and returns the same error.
func (s *Session) Close() error { return s.close() }

func (s *Session) shutDown() error {
	s.mu.Lock()
	s.startPending()
	s.closing = true
	all := s.labs.all
	s.mu.Unlock()
	for _, lab := range all {
		lab.terminals.Close() // This waits for commands, which may need the lock.
	}

	s.mu.Lock()
	s.labs.setWatched(true) // This stops the labs' timers.
	s.disconnect()
	s.clock.stopTimer()
	pages := s.pages
	s.pages = map[notify.Notifier]bool{}
	s.scheduler.AddPages(-len(pages))
	s.saver.stop(slices.ContainsFunc(all, (*Lab).hasNewFiles))
	s.mu.Unlock()

	err := s.Save()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Close()
	s.quota.Close()
	s.closed.Store(true)
	for _, page := range slices.AppendSeq(s.latePages, maps.Keys(pages)) {
		page.Notify()
	}
	return err
}
