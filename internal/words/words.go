// Package words phrases counts and lists for people.
package words

import (
	"fmt"
	"strings"
)

// Count returns "1 pod" or "3 pods", for nouns that take an s.
func Count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Name returns the name when there is one, and otherwise how many there are.
func Name(names []string, noun string) string {
	if len(names) == 1 {
		return names[0]
	}
	return Count(len(names), noun)
}

// Or returns "a, b or c".
func Or(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
