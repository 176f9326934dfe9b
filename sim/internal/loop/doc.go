// Package loop runs a cluster's controllers, one reconcile at a time, on a virtual clock. The seed and the requests
// decide the order. The package starts no goroutine, and its queues and timers are plain data, so a cluster can be
// copied between any two steps.
//
// A change moves through the package like this:
//
//  1. [Loop.Serve] passes a request to the API server, which writes to the store.
//  2. Each [Controller] that watches the changed object gets a [Key] in the work queue.
//  3. [Loop.Step] takes one key from the queue, and calls that controller's [Reconciler]. One such call is a pass.
//  4. The reconciler reads and writes through a [Context]. Its writes are requests too, so they lead back to step 2.
//
// A built-in controller runs unless it is paused. An operator is a [Program], and its controllers run only while
// a [Container] with its image does. A controller that is running is called a worker. The copies of a program
// may hold an [Election], and then only the leader's controllers run.
//
// The loop also keeps records that a real cluster does not have: a journal of the controllers' decisions, and a trace
// of each recent write. Package observe defines how the board and the lessons read them.
package loop
