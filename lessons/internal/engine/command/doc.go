// Package command runs one of a lesson's shell lines in such a way that the engine stays in control of the clock.
//
// A line such as "kubectl wait" has to wait for the cluster, and the cluster's time passes only when the engine moves
// it. A [Command] therefore works like a coroutine. It has its own goroutine, but it runs only during a call of
// [Command.Run]. When the line has to wait, it is suspended and Run returns. The engine then lets the controllers
// work, at the speed that the learner has chosen, and calls Run again:
//
//	c := command.New(options)
//	for !c.Run() {
//		// Move the cluster on, until it has changed or its clock has reached c.WakeAt().
//	}
//
// The line and the engine never run at the same time. A line therefore ends in the same way at every speed, and
// the functions in [Options] can use the engine's state without a lock.
//
// Every line stops at its first failing statement, as if it began with "set -e".
package command
