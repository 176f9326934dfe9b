// Package play holds the types that the lesson engine and the pages share. It has almost no logic, and does not import
// the simulator. There are three groups of types.
//
// The lesson format is [Course], [Lesson] and [Step], with activities such as [Sort] and [Order]. Their yaml tags are
// the keys that docs/lessons.md describes. Package lessons fills them in, and nothing changes them after that.
//
// A [Run] is one learner in one lesson. A page sends it an [Intent] for each thing that the learner does, and calls
// [Run.Tick] to let time pass. Terminals and the editor use the run's [Workspace].
//
// A [Screen] is everything that a page shows of a run at one moment.
//
// A step's known start is the cluster and the files with which the step begins for a learner who opens it by a link.
// A decision is a reconcile in which a controller changes something. The board plays a decision in five beats.
package play
