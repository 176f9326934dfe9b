// Package words formats counts and lists for people to read.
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

// Name returns the name if there is exactly one, and otherwise the number of names, such as "3 pods".
func Name(names []string, noun string) string {
	if len(names) == 1 {
		return names[0]
	}
	return Count(len(names), noun)
}

// Or returns "a, b or c".
func Or(choices []string) string { return list(choices, " or ") }

// And returns "a, b and c".
func And(items []string) string { return list(items, " and ") }

func list(items []string, beforeLast string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + beforeLast + items[last]
}

// Cut shortens text to limit characters, and adds an ellipsis if it removed any.
func Cut(text string, limit int) string {
	for at := range text {
		limit--
		if limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
