package web

import (
	"crypto/subtle"
	"fmt"
	"net/http"

	"oplab/web/internal/class"
	"oplab/web/internal/views"
)

// maxGuessesOfBrowser is how many of an address's wrong tries one browser may use in a minute.
// A whole hall can share an address, and one person must not use up its tries.
const maxGuessesOfBrowser = 20

// guess counts a wrong secret against the visitor's browser and address.
// Past either limit it refuses a right secret too, because otherwise the answer would tell the two apart.
func (s *Server) guess(v *visit, right bool, ifWrong string) error {
	if v.learner != "" && s.hasUsedTries("browser/"+v.learner, maxGuessesOfBrowser) {
		return tooManyTries("This browser", maxGuessesOfBrowser)
	}
	if s.hasUsedTries(v.address(), maxGuesses) {
		return tooManyTries("Your address", maxGuesses)
	}
	if right {
		return nil
	}
	if s.guesses.OnLimit(v.w, v.r, v.address()) {
		return tooManyTries("Your address", maxGuesses)
	}
	if v.learner != "" {
		s.guesses.OnLimit(v.w, v.r, "browser/"+v.learner)
	}
	return refusal{http.StatusForbidden, ifWrong}
}

func (s *Server) hasUsedTries(key string, limit float64) bool {
	_, tried, _ := s.guesses.Status(key) // A counter in memory cannot fail.
	return tried+1 > limit
}

func tooManyTries(who string, limit int) error {
	const format = "%s has made %d wrong tries in a minute, which is the limit. " +
		"Try again in a minute. To join a class now, scan its QR code."
	return refusal{http.StatusTooManyRequests, fmt.Sprintf(format, who, limit)}
}

// classToJoin returns the class that a form names. A member, or someone who has the QR code's link, is not guessing.
// So they get in even when their address has used up its tries.
func (s *Server) classToJoin(v *visit, form views.JoinForm) (*class.Class, error) {
	c := s.classes.ByCode(form.Code)
	if c != nil && (c.Knows(v.learner) || sameSecret(form.Invitation, c.State().Invitation())) {
		return c, nil
	}
	return c, s.guess(v, c != nil, "No class has that code. Check it against the screen.")
}

func sameSecret(given, wanted string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(wanted)) == 1
}
