// Package protocol defines what a live page and the server send each other. static/js/socket.js has the same types.
package protocol

import (
	"bytes"
	"encoding/json"
	"errors"

	"oplab/internal/lesson/play"
	"oplab/web/internal/terminals"
)

// The largest messages, in bytes. A lesson's page may send a long one, such as a pasted script. Other pages may not.
const (
	MaxShortMessage = 8 << 10
	MaxLongMessage  = 4 << 20
)

var errUnreadable = errors.New(
	`The lab could not read that message. It takes JSON with the text fields "do", "step", "item" and "to".`)

// Message is what a page sends: an intent for the lesson, an intent for a lab's terminals, or a widget's manifests.
type Message struct {
	play.Intent
	Terminals *terminals.Intent `json:"terminals"`
	Manifests []byte            `json:"manifests,omitempty"`
}

// Decode reads one message. Its error is a sentence for the learner.
func Decode(data []byte) (Message, error) {
	var m Message
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if !json.Valid(data) || decoder.Decode(&m) != nil {
		return m, errUnreadable
	}
	return m, nil
}

// Update is what a page receives.
type Update struct {
	// Fragments are the parts of the page that have changed. Each is one element with an id.
	Fragments []string `json:"fragments,omitempty"`
	URL       string   `json:"url,omitempty"`
	Title     string   `json:"title,omitempty"`
	// Say is for screen readers, and Notice is for everyone.
	Say    string `json:"say,omitempty"`
	Notice string `json:"notice,omitempty"`
	// Load is the address of a page to open in place of this one. No update follows it.
	Load string `json:"load,omitempty"`
	// Asleep also ends the updates. The page stays as it is, and connects again when the learner does something.
	Asleep bool `json:"asleep,omitempty"`
	// Seen is the number of the latest action that the page now shows. The page sends it back with each intent.
	Seen int `json:"seen,omitempty"`
	// Terminals comes in an update of its own.
	Terminals *terminals.Update `json:"terminals,omitempty"`
}

// IsLast reports whether the update ends the page.
func (u Update) IsLast() bool { return u.Load != "" || u.Asleep }

// ChangesPage reports whether a frame has anything in it that the page needs.
func (u Update) ChangesPage() bool {
	return len(u.Fragments) > 0 || u.Say != "" || u.Notice != "" || u.Seen != 0 || u.IsLast()
}
