// Package home holds a learner's files, and lets a lesson put its own files among them without destroying any work.
//
// A [Home] remembers a digest of each file as the lesson last gave it. A file whose contents differ from that digest
// has been edited by the learner. The lesson never overwrites such a file: [Home.Add] leaves it alone, and
// [Home.Replace] first renames it to NAME.bak.
//
// When a learner leaves a step or resets it, [Home.Capture] records the lesson's files as they are. [Home.Restore]
// puts them back when the learner returns. Files that the learner created are never captured or replaced.
//
// Each change that the learner should know about leaves a remark, which the page collects with [Home.TakeRemarks].
package home
