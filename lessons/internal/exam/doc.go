// Package exam runs an exam: a few tasks that are drawn from a larger set, with one time limit and one report.
//
// The exam is loaded as a lesson whose steps are the tasks. Each task that the learner opens becomes a run of package
// engine, with its own cluster, files and terminals. The clusters of all the opened tasks keep running, whichever task
// is on the screen.
//
// An [Exam] implements [play.Run], so pages treat it like a lesson. Its screen has no cluster, and no goals except the
// fields for answers, so a page cannot show how a task is going even by mistake. It allows no hints and no solutions.
//
// The time limit uses the wall clock, and there is no timer. Every method first checks whether the deadline has
// passed, and marks the exam if it has. An exam therefore ends at the right time even if nobody had it open.
package exam
