// Package history keeps the earlier moments of a learner's cluster, which the page shows as the time bar.
//
// A moment is a fork of the cluster that never runs. Forks share their objects, so a moment costs only the memory
// of what has changed since. The engine calls [History.Record] whenever the cluster may have changed, and the history
// decides whether that change deserves a moment of its own.
//
// [History.Rewind] chooses a moment to show. The engine then draws the board from that moment, and does not let the
// live cluster run. [History.Branch] drops the later moments, and returns a fork for the engine to continue with.
//
// A history is limited in moments and in bytes. Past a limit, it first drops moments between two commands, and then
// the oldest moments. It is kept only in memory.
//
// The type parameter R is whatever the engine needs, besides the cluster, to continue from a moment before a reset.
// This package stores that value and never reads it.
package history
