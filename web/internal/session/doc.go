// Package session runs one learner's lesson in real time, and saves it as it changes.
//
// A [Session] wraps a [play.Run], which has no clock and is not safe for concurrent use. It adds these parts:
//
//   - The clock ticks the run at a pace that a person can follow. It has a timer only while a page is watching and
//     something is due, so an idle session costs no CPU.
//   - A [Lab] joins the run's cluster and files to the terminals.
//   - A [Connection] lets the learner's own kubectl reach the cluster.
//   - The saver writes the run to a [Store] in the background.
//
// One mutex, the session's, guards all of the parts. Every change ends in publish, which brings the parts up to date
// and notifies the pages. docs/architecture.md gives the order of the locks.
//
// The package opens no socket, database or process. Its caller supplies the store and the shells.
package session
