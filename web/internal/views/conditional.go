package views

// when returns text if the condition is true, and "" if it is not. Templates use it in class lists and attributes.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// ifElse chooses between two strings in a place where a template allows only an expression.
func ifElse(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}
