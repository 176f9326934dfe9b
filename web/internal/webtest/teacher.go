package webtest

import (
	"encoding/csv"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oplab/web/internal/handlers/teacher"
)

// Teacher is a visitor who has created a class.
type Teacher struct {
	Visitor
	// Console is the path of the class's console.
	Console string
	// Code is what learners type to join the class.
	Code string
}

// Act submits a form of the console, and confirms it if the console asks. It returns what the teacher is told.
func (c Teacher) Act(form string) string {
	c.T.Helper()
	got := c.Post(c.Console, form)
	if asked := got.Header.Get(teacher.ConfirmHeader); asked != "" {
		got = c.Post(c.Console, form+"&confirmed="+asked)
	}
	if got.StatusCode != http.StatusOK {
		c.T.Fatalf("%s: %s %s", form, got.Status, got.Text)
	}
	return got.Text
}

// Question submits a form that must be confirmed before it is carried out, and returns what the teacher is asked.
func (c Teacher) Question(form string) string {
	c.T.Helper()
	got := c.Post(c.Console, form)
	if got.StatusCode != http.StatusPreconditionRequired {
		c.T.Fatalf("%s asked no question: %s %s", form, got.Status, got.Text)
	}
	return got.Text
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)

// Form returns the hidden fields of one of the console's forms, as the console is drawn now.
func (c Teacher) Form(id string) string {
	c.T.Helper()
	fields := url.Values{}
	form := Find(c.T, c.Get(c.Console).Text, `(?s)<form id="`+id+`".*?</form>`)
	for _, field := range hiddenField.FindAllStringSubmatch(form, -1) {
		fields.Set(field[1], html.UnescapeString(field[2]))
	}
	return fields.Encode()
}

// Link returns the path that gives another browser the console.
func (c Teacher) Link() string {
	c.T.Helper()
	return Find(c.T, c.Get(c.Console).Text, `/teach/\w+/link/\w+`)
}

// Admit returns a new visitor who has joined the class.
func (c Teacher) Admit(nickname string) Visitor {
	c.T.Helper()
	v := NewVisitor(c.T, c.Site)
	if got := v.Join(c.Code, nickname); got.StatusCode != http.StatusOK {
		c.T.Fatalf("%s could not join: %s", nickname, got.Status)
	}
	return v
}

// MemberID returns the id by which the console's forms name a member.
func (c Teacher) MemberID(nickname string) string {
	c.T.Helper()
	return Find(c.T, c.Get(c.Console).Text, `id="person-(\w+)"[^>]*><details><summary><b>`+nickname+"<")
}

// Results downloads the class's results, and returns them as [Rows] does.
func (c Teacher) Results() []string {
	c.T.Helper()
	return Rows(c.T, c.Get(c.Console+"/results.csv").Text)
}

// WantRows checks the rows of the class's results that follow the headings.
func (c Teacher) WantRows(rows ...string) {
	c.T.Helper()
	if got := c.Results()[1:]; !slices.Equal(got, rows) {
		c.T.Errorf("the rows are %q, want %q", got, rows)
	}
}

// Rows returns the rows of a file of results, with "|" between the cells. It leaves out the time of joining.
func Rows(t testing.TB, file string) (rows []string) {
	t.Helper()
	text, hasByteOrderMark := strings.CutPrefix(file, "\ufeff")
	if !hasByteOrderMark {
		t.Error("the file does not say that it is UTF-8")
	}
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	Must(t, err)
	for _, row := range table {
		rows = append(rows, strings.Join(slices.Delete(row, 1, 2), "|"))
	}
	return rows
}
