// Package lab serves the requests of a lab that do not go over its socket: the editor's files and help, Download,
// Connect, and the page of a shared cluster.
package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/web/internal/memory"
	"oplab/web/internal/request"
	"oplab/web/internal/session"
	"oplab/web/internal/terminals"
)

// VersionHeader carries a file's version: the one that was read or saved, or the one that a save replaces.
const VersionHeader = "File-Version"

// labRequest is a request from a page's script about one lab. Its errors are plain text, which the script shows.
type labRequest struct {
	*request.Request
	lab   *session.Lab
	quota *memory.Quota
}

// findLab never begins a session. In the exam, the query says which task the page shows.
func findLab(r *request.Request) (labRequest, error) {
	r.W.Header().Set("Cache-Control", "no-store")
	l := labRequest{Request: r}
	s := r.Sessions.Find(r.Learner)[r.Param("lesson")]
	if s != nil {
		l.lab = s.Lab(l.query("task"))
	}
	if l.lab == nil {
		return l, l.fail(http.StatusGone, "The server does not have this lab open. Reload the page.")
	}
	s.Touch()
	l.quota = s.Quota()
	return l, nil
}

func (l labRequest) query(name string) string { return l.R.URL.Query().Get(name) }

func (l labRequest) fail(status int, message string) error {
	http.Error(l.W, message, status)
	return request.ErrAnswered
}

func (l labRequest) sendJSON(value any) error {
	l.W.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(l.W).Encode(value) // A visitor who has left needs no answer.
	return nil
}

// withBody calls use with the request's body, or refuses a body that passes a limit or the learner's share of memory.
func (l labRequest) withBody(limit int64, use func([]byte) error) error {
	status, message := http.StatusRequestEntityTooLarge, fmt.Sprintf("The limit is %d MiB.", limit>>20)
	if l.R.ContentLength <= limit {
		data, release, err := l.quota.Read(io.LimitReader(l.R.Body, limit+1))
		if err == nil && int64(len(data)) <= limit {
			defer release()
			return use(data)
		}
		release()
		if errors.As(err, new(memory.FullError)) {
			status, message = http.StatusInsufficientStorage, fmt.Sprintf("There is no room, because %v.", err)
		} else if err != nil {
			status, message = http.StatusBadRequest, "The request was cut short."
		}
	}
	// A browser shows no answer to a request whose body has not been read.
	_, _ = io.CopyN(io.Discard, l.R.Body, memfs.MaxBytes)
	return l.fail(status, message)
}

// ReadFile sends one of the learner's files.
func ReadFile(r *request.Request) error {
	l, err := findLab(r)
	if err != nil {
		return err
	}
	name := l.query("path")
	data, version, err := l.lab.Terminals().Read(name)
	if err != nil {
		return l.fail(fileStatus(err), err.Error())
	}
	r.W.Header().Set(VersionHeader, version)
	return r.SendFile(path.Base(name), data)
}

// SaveFile writes one of the learner's files.
func SaveFile(r *request.Request) error {
	l, err := findLab(r)
	if err != nil {
		return err
	}
	return l.withBody(l.quota.FileLimit(), func(data []byte) error {
		version, err := l.lab.Terminals().Save(l.query("path"), data, r.R.Header.Get(VersionHeader))
		r.W.Header().Set(VersionHeader, version)
		if err != nil {
			return l.fail(fileStatus(err), err.Error())
		}
		return nil
	})
}

func fileStatus(err error) int {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	case errors.Is(err, terminals.ErrChanged):
		return http.StatusConflict
	}
	return http.StatusUnprocessableEntity
}

// Complete answers Tab in a terminal. It sends the text that stays, and the words that could follow that text.
// It does not send an offset, because the page does not count in bytes.
func Complete(r *request.Request) error {
	l, err := findLab(r)
	if err != nil {
		return err
	}
	return l.withBody(console.MaxScript, func(text []byte) error {
		terminal, _ := strconv.Atoi(l.query("terminal")) // There is no terminal 0.
		found, err := l.lab.Terminals().Complete(r.R.Context(), terminal, string(text))
		if err != nil {
			return l.fail(http.StatusNotFound, err.Error())
		}
		head := text[:min(max(found.Start, 0), len(text))]
		return l.sendJSON(map[string]any{"head": string(head), "words": append([]string{}, found.Words...)})
	})
}
