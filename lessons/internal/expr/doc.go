// Package expr compiles and evaluates the CEL expressions of a lesson: the checks of goals, the conditions of notes,
// and the answers to questions. docs/lessons.md lists the variables and functions that an author can use.
//
// An expression is compiled once, when its lesson loads, by [CompileCondition], [CompilePhrase] or [CompileAnswer].
// Every learner shares the compiled form. To evaluate it, the engine describes one learner's step in an [Input],
// and passes the input's [Input.Variables].
//
// A function such as get("pod/web") needs the learner's cluster, but CEL binds functions when it compiles. Each
// function is therefore a macro. The macro rewrites the call to @get(@cluster, "pod/web"), where @cluster is a
// variable that an author cannot type.
//
// To add a function, add an entry to the table in functions.go. If the function takes the name of a kind or an
// object, also teach package check to look for misspellings in that argument.
//
// This package does not import the simulator. It reads an [observe.View], and asks a [World] for everything else.
package expr
