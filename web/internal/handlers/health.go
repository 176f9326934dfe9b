package handlers

import (
	"io"
	"net/http"

	"oplab/web/internal/store"
)

func serveLiveness(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

// serveReadiness stays ready when the lab is full, because the learners who are inside must still be sent here.
func serveReadiness(saved *store.Store) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := saved.Ping(); err != nil {
			http.Error(w, store.Explain(err).Error(), http.StatusServiceUnavailable)
			return
		}
		serveLiveness(w, r)
	}
}
