package request

import (
	"fmt"
	"net/http"

	"oplab/web/internal/app"
)

// MaxGuessesOfBrowser is how many of an address's wrong tries one browser may use in a minute.
// A whole hall can share an address, and one person must not use up its tries.
const MaxGuessesOfBrowser = 20

// CheckGuess counts a wrong secret against the visitor's browser and address, and refuses it with a message.
// Past either limit it refuses a right secret too, because otherwise the answer would tell the two apart.
func CheckGuess(r *Request, right bool, ifWrong string) error {
	browser := "browser/" + r.Learner
	if r.Learner != "" && hasUsedTries(r, browser, MaxGuessesOfBrowser) {
		return tooManyTries("This browser", MaxGuessesOfBrowser)
	}
	if hasUsedTries(r, r.Address(), app.MaxGuesses) {
		return tooManyTries("Your address", app.MaxGuesses)
	}
	if right {
		return nil
	}
	if r.App.Guesses.OnLimit(r.W, r.R, r.Address()) {
		return tooManyTries("Your address", app.MaxGuesses)
	}
	if r.Learner != "" {
		r.App.Guesses.OnLimit(r.W, r.R, browser)
	}
	return Refuse(http.StatusForbidden, ifWrong)
}

func hasUsedTries(r *Request, key string, limit float64) bool {
	_, tried, _ := r.App.Guesses.Status(key) // A counter in memory cannot fail.
	return tried+1 > limit
}

func tooManyTries(who string, limit int) error {
	const format = "%s has made %d wrong tries in a minute, which is the limit. " +
		"Try again in a minute. To join a class now, scan its QR code."
	return Refuse(http.StatusTooManyRequests, fmt.Sprintf(format, who, limit))
}
