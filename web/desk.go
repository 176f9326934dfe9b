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

	"oplab/internal/console"
	"oplab/internal/memfs"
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

type deskHandler func(http.ResponseWriter, *http.Request, *live.Session)

// atDesk finds the visitor's session. It never begins one.
func (s *Server) atDesk(handle deskHandler) http.HandlerFunc {
	return s.as(s.learnerOrWidget, func(v *visit) error {
		v.w.Header().Set("Cache-Control", "no-store")
		if session := v.learners.Find(v.learner)[v.param("lesson")]; session != nil && session.Desk() != nil {
			session.Touch()
			handle(v.w, v.r, session)
		} else {
			http.Error(v.w, "The server does not have this lab open. Reload the page.", http.StatusGone)
		}
		return nil
	})
}

func readFile(w http.ResponseWriter, r *http.Request, session *live.Session) {
	name := r.URL.Query().Get("path")
	data, version, err := session.Desk().Read(name)
	if err != nil {
		fileError(w, err)
		return
	}
	w.Header().Set(versionHeader, version)
	sendDownload(w, path.Base(name), data)
}

func saveFile(w http.ResponseWriter, r *http.Request, session *live.Session) {
	data, ok := readBody(w, r, memfs.MaxBytes)
	if !ok {
		return
	}
	version, err := session.Desk().Save(r.URL.Query().Get("path"), data, r.Header.Get(versionHeader))
	if w.Header().Set(versionHeader, version); err != nil {
		fileError(w, err)
	}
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
func complete(w http.ResponseWriter, r *http.Request, session *live.Session) {
	text, ok := readBody(w, r, console.MaxScript)
	if !ok {
		return
	}
	terminal, _ := strconv.Atoi(r.URL.Query().Get("terminal")) // There is no terminal 0.
	found, err := session.Desk().Complete(r.Context(), terminal, string(text))
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	sendJSON(w, map[string]any{"head": string(text[:min(max(found.Start, 0), len(text))]), "words": append([]string{}, found.Words...)})
}

// readBody answers the request itself when it reports false.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, bool) {
	if r.ContentLength <= limit {
		data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		if err == nil {
			return data, true
		}
	}
	http.Error(w, fmt.Sprintf("The limit is %d MiB.", limit>>20), http.StatusRequestEntityTooLarge)
	return nil, false
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // A visitor who has left needs no answer.
}
