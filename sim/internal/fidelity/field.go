package fidelity

// Kind says which parts of one kind's objects the lab acts on.
type Kind struct {
	// Idle is set if nothing in the lab acts on the kind. It is a sentence that says what will not happen.
	Idle string
	// Fields describes the top of an object. Its apiVersion, kind, metadata and status need not be listed.
	Fields *Field
	// IgnoredAnnotations names the annotations that a real cluster acts on, and the lab does not.
	// A name that ends with * is a prefix.
	IgnoredAnnotations []string
}

// IdleInOperator is the [Kind.Idle] of an operator's kind.
const IdleInOperator = "The real operator would act on this object, but the lab only stores it."

// Field says what the lab does with one field. If the field is a list, it describes each element.
// The zero value is a field that is simulated, with everything that it holds.
type Field struct {
	// Children lists the fields inside this field. If it is not nil, a field that it lacks is not simulated.
	Children map[string]*Field
	// Ignored marks a field that is known and not simulated.
	Ignored bool
	// If Values is not nil, it lists the only values that are simulated. IgnoredValues lists values that are not.
	Values, IgnoredValues []string
	// Effect is an optional sentence that says what happens instead, if the field or its value is not simulated.
	Effect string
	// Type names the Go type of a built-in field that has Children.
	Type string
	// Role marks a field that holds a command.
	Role Role
}

// Role says how a field holds a command.
type Role int

// A Container has a command and arguments. A Command is the list of words in an exec probe or hook.
const (
	Container Role = iota + 1
	Command
)

// Add lists a field inside f, and returns it. It replaces an earlier field with that name.
func (f *Field) Add(name string) *Field {
	if f.Children == nil {
		f.Children = map[string]*Field{}
	}
	f.Children[name] = &Field{}
	return f.Children[name]
}
