// Package activity holds the rules of each thing that a learner can do in a step.
//
//	sort.go     Put cards in boxes.
//	order.go    Arrange cards, which then run as shell lines.
//	predict.go  Choose what a shell line will lead to, and then watch it run.
//	control.go  Do a controller's job by hand, for several rounds.
//	lab.go      Work in a terminal and an editor.
//	button.go   Press buttons and flip switches, which run shell lines.
//
// A step has at most one of the first five, which is its main activity. Any step may have buttons and switches too.
// Each is a type that implements [Activity], and a [Set] holds those of one step.
//
// An activity never touches the cluster and never runs anything. It checks an intent, updates the step's
// [play.Progress], and returns an [Effect]: a description of the shell lines that the engine should run. The tests
// of this package therefore need no simulator.
//
// To add an activity:
//
//  1. Add its YAML to [play.Step], its state to [play.Progress], and its intents to package play.
//  2. Validate the YAML in package load.
//  3. Implement Activity here, choose it in [NewSet], and send its intents to it in [Set.Handle].
//  4. Save its state in package save, try right and wrong answers in package check, and draw it in the views.
package activity
