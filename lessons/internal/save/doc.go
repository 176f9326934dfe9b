// Package save defines the JSON in which a lesson or an exam is saved. It holds only data: packages engine and exam
// fill in a [Document], and decide what one means for a lesson that has been edited since.
//
// Every later release must read every version of the format (see docs/progress.md). The JSON tags are the format, so
// a Go name can change but a tag cannot. A test compares the tags with lessons/testdata/format.txt. To change the
// format, raise [Version], and make [Read] upgrade the older version.
//
// A document names steps, goals and cards by their IDs and not by their positions, so an author can reorder them.
package save
