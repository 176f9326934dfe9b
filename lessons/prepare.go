package lessons

import (
	"bytes"
	"errors"
	"maps"
	"slices"
)

// Prepare builds the known start of every step in the lessons that were read last, by running their set-ups and
// the solutions that lead to each step. Its error gives each lesson's first failure as FILE:LINE: MESSAGE.
// To save time, it skips a lesson whose files are the same in good, an earlier course that works. good may be nil.
func (c *Course) Prepare(good *Course) error {
	var errs []error
	for _, l := range c.own {
		if good == nil || !slices.ContainsFunc(good.own, l.sameAs) {
			errs = append(errs, l.prepare())
		}
	}
	return errors.Join(errs...)
}

func (l *lesson) sameAs(other *lesson) bool {
	return l.ID == other.ID && maps.EqualFunc(l.files, other.files, bytes.Equal)
}

func (l *lesson) prepare() error {
	for _, form := range slices.Concat(l.forms...) {
		if _, err := form.start(); err != nil {
			return err
		}
	}
	return nil
}
