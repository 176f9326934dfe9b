// Package lessons reads lessons from YAML, checks them, and runs them, with a separate cluster for each learner.
// docs/lessons.md describes the format. No Go code here knows any particular lesson.
//
// [Builtin] and [Load] read a [Course], and [Course.With] adds a teacher's lessons to it. Loading finds the mistakes
// that can be seen in the files. [Course.Check] finds the rest, by playing every step with right and wrong answers.
//
// This package only connects the packages that do the work. Each imports only packages that are listed below it:
//
//	internal/check   Plays each step for an author, and reports what does not work.
//	internal/exam    Draws an exam's tasks, keeps its time, and marks it.
//	internal/engine  Runs one lesson for one learner. Start there to follow a learner's action.
//	internal/save    The JSON of a saved lesson or exam.
//	internal/home    The files in a learner's home folder, and their saved form.
//	internal/load    Turns YAML into validated lessons.
//	internal/expr    The CEL expressions in goals and notes.
//
// The types that these packages share with the pages are in oplab/internal/lesson/play.
package lessons
