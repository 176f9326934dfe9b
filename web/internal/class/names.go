package class

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxName is how many characters a nickname may have.
const MaxName = 24

// A code spells no word, and has no characters that look alike from the back of a room.
const codeLetters, codeDigits = "CDFGHJKLMNPQRTVWXY", "2345679"

func newCode() string {
	var code []byte
	for _, from := range []string{codeLetters, codeLetters, codeLetters, codeDigits, codeDigits, codeDigits} {
		// The top-level generator is seeded by the system, and cannot be predicted.
		code = append(code, from[rand.IntN(len(from))])
	}
	return string(code)
}

// cleanCode turns a code as a person types it into the form that is stored.
func cleanCode(typed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, norm.NFKC.String(typed))
}

// cleanName removes control characters and extra spaces from a nickname, and checks its length.
func cleanName(typed string) (string, error) {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return -1
	}, norm.NFC.String(typed))
	name := strings.Join(strings.Fields(printable), " ")
	if !strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && unicode.IsGraphic(r) }) {
		return "", errors.New("Type a nickname.")
	}
	if utf8.RuneCountInString(name) > MaxName {
		return "", fmt.Errorf("A nickname may have %d characters at most.", MaxName)
	}
	return name, nil
}
