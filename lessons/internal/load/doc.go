// Package load turns folders of YAML into validated lessons. It runs nothing, and does not import the simulator.
//
// [Read] makes two passes over a folder, because a lesson may use a glossary term that a later lesson defines.
// The first pass reads every file:
//
//  1. folder.go decodes the YAML strictly into the types of package play. syntax.go explains common syntax errors.
//  2. cases.go makes a copy of a step for each case that the step can draw.
//
// The second pass finishes each lesson:
//
//  3. compile.go renders the Markdown, parses the shell lines and compiles the expressions.
//  4. validate.go and validate_activity.go check the rules that the types cannot express.
//  5. lab_files.go collects the files that each lab gives to the learner.
//
// Loading does not stop at the first mistake. Each file has an [ErrorList], and Read returns all their errors, each
// as FILE:LINE: MESSAGE. The messages are for a lesson's author, so they name YAML keys and never Go types.
//
// To add a key to the format, add a field with a yaml tag in package play, and validate it here. [Schema] and the
// compile pass find the field by reflection.
package load
