package images

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tags describes the tags of one repository. It may allow tags that do not exist, but it allows every tag that does.
type tags struct {
	// versions lists patterns such as 1.16.0-1. Each part is a number or a range. A version may have fewer or more
	// parts than its pattern. If the list is empty, every version is allowed.
	versions string
	// prefix comes before a version.
	prefix string
	// variants lists the words that a tag may have besides [commonVariants]. If it is empty, every word is allowed.
	variants string
}

// commonVariants are the words that many official images use in their tags. They include the names of releases.
const commonVariants = "latest stable alpine slim rc alpha beta windowsservercore nanoserver ltsc " +
	"wheezy jessie stretch buster bullseye bookworm trixie forky duke"

var (
	versionPattern = regexp.MustCompile(`^\d+(\.\d+)*$`)
	wordPattern    = regexp.MustCompile(`^[a-zA-Z]+`)
)

// mayHave reports false only for a tag that the repository never had.
func (t tags) mayHave(tag string) bool {
	parts := strings.Split(tag, "-")
	version, hasPrefix := strings.CutPrefix(parts[0], t.prefix)
	if hasPrefix && versionPattern.MatchString(version) && !t.mayHaveVersion(version) {
		return false
	}
	if t.variants == "" {
		return true
	}
	words := strings.Fields(commonVariants + " " + t.variants)
	return !slices.ContainsFunc(parts, func(part string) bool {
		word := wordPattern.FindString(part)
		return word != "" && !slices.Contains(words, word)
	})
}

func (t tags) mayHaveVersion(version string) bool {
	numbers := strings.Split(version, ".")
	if isDate := len(numbers[0]) == len("20060102"); isDate || t.versions == "" {
		return true
	}
	return slices.ContainsFunc(strings.Fields(t.versions), func(pattern string) bool {
		for i, allowed := range strings.Split(pattern, ".") {
			if i < len(numbers) && !inRange(numbers[i], allowed) {
				return false
			}
		}
		return true
	})
}

// inRange reports whether a number is in a range such as 0-12, or is equal to a single number.
func inRange(number, allowed string) bool {
	from, to, _ := strings.Cut(allowed, "-")
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(to)
	n, err := strconv.Atoi(number)
	return err == nil && first <= n && n <= max(first, last)
}
