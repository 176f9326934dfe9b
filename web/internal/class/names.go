package class

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"oplab/web/internal/store"
)

// MaxName is how many characters a nickname may have.
const MaxName = 24

// A code spells no word, and has nothing that looks like something else from the back of a room.
const codeLetters, codeDigits = "CDFGHJKLMNPQRTVWXY", "2345679"

func newCode() string {
	var code []byte
	for _, from := range []string{codeLetters, codeLetters, codeLetters, codeDigits, codeDigits, codeDigits} {
		code = append(code, from[rand.IntN(len(from))]) // The top-level generator is seeded by the system, and unpredictable.
	}
	return string(code)
}

// Spaced returns a code as it is shown.
func Spaced(code string) string { return code[:3] + " " + code[3:] }

// Invitation returns the secret in the link that the QR code holds. It is too long to guess, which a code is not.
// It is derived from the teacher's digest, and reveals nothing of that.
func (s State) Invitation() string { return store.Digest("invitation " + s.Teacher)[:20] }

func plainCode(typed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, norm.NFKC.String(typed))
}

// freeName tidies a nickname, and checks that nobody else has it. It is called with the lock.
func (c *Class) freeName(learner, typed string) (string, error) {
	name := strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return -1
	}, norm.NFC.String(typed))), " ")
	if strings.TrimFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }) == "" {
		return "", errors.New("Type a nickname.")
	}
	if utf8.RuneCountInString(name) > MaxName {
		return "", fmt.Errorf("A nickname may have %d characters at most.", MaxName)
	}
	for other, m := range c.members {
		if other != learner && strings.EqualFold(m.Name, name) {
			return "", fmt.Errorf("Someone in this class is called %s already. Choose another nickname.", name)
		}
	}
	if slices.Contains(c.state.Pace.Reserved, c.digestOf(name)) {
		return "", fmt.Errorf("Someone called %s has started this exam already. Ask your teacher what to do.", name)
	}
	return name, nil
}

// reserveNickname keeps a learner who erases their progress in an exam from taking it again under the same nickname.
// It is called with the lock.
func (c *Class) reserveNickname(m *member) {
	if pace := &c.state.Pace; m.attempt(*pace) != nil {
		pace.Reserved = append(slices.Clip(pace.Reserved), c.digestOf(m.Name))
		c.changed(stateKey)
	}
}

func (c *Class) digestOf(name string) string { return store.Digest(c.ID + strings.ToLower(name)) }
