package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"

	"github.com/go-chi/chi/v5"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/web/internal/desk"
	"oplab/web/internal/live"
)

// versionHeader carries a file's version: the one that was read or saved, or the one that a save replaces.
const versionHeader = "File-Version"

// routeDesk has the requests of a lab that need an answer. Like the socket, they are for our own pages alone.
func (s *Server) routeDesk(r chi.Router) {
	r.Get("/file", s.atDesk(readFile))
	r.Put("/file", s.atDesk(saveFile))
	r.Post("/complete", s.atDesk(complete))
	r.Post("/check", s.atDesk(ifHelping(check)))
	r.Get("/kinds", s.atDesk(ifHelping(listKinds)))
	r.Get("/schemas", s.atDesk(ifHelping(readSchemas)))
}

// deskRequest is a request about one lab of a session.
type deskRequest struct {
	w       http.ResponseWriter
	r       *http.Request
	session *live.Session
	live.Lab
}

// atDesk finds the visitor's lab. It never begins a session. In the exam, the query says which task the page shows.
func (s *Server) atDesk(handle func(deskRequest)) http.HandlerFunc {
	return s.as(s.learnerOrWidget, func(v *visit) error {
		v.w.Header().Set("Cache-Control", "no-store")
		d := deskRequest{w: v.w, r: v.r, session: v.learners.Find(v.learner)[v.param("lesson")]}
		if d.session != nil {
			d.Lab = d.session.Lab(v.r.URL.Query().Get("task"))
		}
		if d.Lab == nil {
			http.Error(v.w, "The server does not have this lab open. Reload the page.", http.StatusGone)
			return nil
		}
		d.session.Touch()
		handle(d)
		return nil
	})
}

func readFile(d deskRequest) {
	name := d.r.URL.Query().Get("path")
	data, version, err := d.Desk().Read(name)
	if err != nil {
		fileError(d.w, err)
		return
	}
	d.w.Header().Set(versionHeader, version)
	sendDownload(d.w, path.Base(name), data)
}

func saveFile(d deskRequest) {
	d.withBody(d.session.FileLimit(), func(data []byte) {
		version, err := d.Desk().Save(d.r.URL.Query().Get("path"), data, d.r.Header.Get(versionHeader))
		if d.w.Header().Set(versionHeader, version); err != nil {
			fileError(d.w, err)
		}
	})
}

func fileError(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	if errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	} else if errors.Is(err, desk.ErrChanged) {
		status = http.StatusConflict
	}
	http.Error(w, err.Error(), status)
}

// complete answers with the text that stays and the words that could follow it, since the page does not count in bytes.
func complete(d deskRequest) {
	d.withBody(console.MaxScript, func(text []byte) {
		terminal, _ := strconv.Atoi(d.r.URL.Query().Get("terminal")) // There is no terminal 0.
		found, err := d.Desk().Complete(d.r.Context(), terminal, string(text))
		if err != nil {
			http.Error(d.w, err.Error(), http.StatusNotFound)
			return
		}
		head := text[:min(max(found.Start, 0), len(text))]
		sendJSON(d.w, map[string]any{"head": string(head), "words": append([]string{}, found.Words...)})
	})
}

// withBody hands the request's body to use, or refuses one that passes a limit or the learner's share of memory.
func (d deskRequest) withBody(limit int64, use func([]byte)) {
	message, status := fmt.Sprintf("The limit is %d MiB.", limit>>20), http.StatusRequestEntityTooLarge
	if d.r.ContentLength <= limit {
		data, release, err := d.session.Read(io.LimitReader(d.r.Body, limit+1))
		if err == nil && int64(len(data)) <= limit {
			defer release()
			use(data)
			return
		}
		release()
		if errors.As(err, new(live.RoomError)) {
			message, status = fmt.Sprintf("There is no room, because %v.", err), http.StatusInsufficientStorage
		} else if err != nil {
			message, status = "The request was cut short.", http.StatusBadRequest
		}
	}
	// A browser shows no answer to a request whose body has not been read.
	_, _ = io.CopyN(io.Discard, d.r.Body, memfs.MaxBytes)
	http.Error(d.w, message, status)
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // A visitor who has left needs no answer.
}
