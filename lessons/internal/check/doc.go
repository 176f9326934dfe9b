// Package check finds the mistakes in a lesson that appear only when it is played. It is what "oplab check" runs.
//
// [Lesson] plays with the same engine that a learner uses, but with no pauses. It has three parts.
//
// First, it tries each variant of each step from the step's known start (step.go, activity.go and shown.go). Doing
// nothing and each listed mistake must leave the step unfinished. The solution and each alternative must finish it.
// Every button, switch, card order and prediction must do what the lesson says, and every command in the text must run.
//
// Second, it plays the whole lesson on one cluster, as a learner who presses Continue does (check.go).
//
// Third, it looks for misspelt names (names.go). Playing cannot find those, because a condition that cannot be
// evaluated is simply false. The first part therefore fills an inventory with every kind, object and controller that
// it sees (inventory.go). The names on each board (board.go) and in each expression (expression.go) are then compared
// with the inventory, and field names are compared with the OpenAPI schemas (shape.go).
package check
