// Package fidelity finds the parts of an object that a real cluster would act on, and that the lab does not.
//
// It works from lists of the fields that the lab does act on, so a field that nobody has thought of is reported.
// The list for the built-in kinds is builtin.yaml. The list for an operator's kinds is the outline of its CRDs.
// The API server's warnings, the board, the inspector and the tables in the docs all come from these lists.
package fidelity
