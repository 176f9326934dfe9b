// Package views draws every page of the site with templ. A view takes plain values and writes HTML. It reads no
// database and changes no session.
//
// [Page] is the data of a lesson's page, [Room] is the data of the teacher's pages, and [Journey] is a learner's
// progress through the course. A live page is first drawn whole. After each change, the server draws the page's
// fragments again and sends those that differ. Each fragment is one element with an id.
//
// templ escapes every value that a template prints. Use templ.Raw only for HTML that package prose has made.
//
// The *_templ.go files are generated. Edit the .templ files, and then run "go generate ." in this folder.
package views

//go:generate go tool templ fmt -log-level warn .
//go:generate go tool templ generate -log-level warn
