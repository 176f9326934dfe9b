package web

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/views"
)

func (s *Server) resultsOf(course *play.Course, state class.State, learner string) (map[string]class.Result, error) {
	places, err := s.learners.Places(learner)
	results := map[string]class.Result{}
	for _, lesson := range views.LessonsOf(course, state.Lessons) {
		var result class.Result
		for _, step := range lesson.Steps {
			result.Finished += oneIf(places[lesson.ID].Finished[step.ID.Value])
			result.Missed += oneIf(places[lesson.ID].Missed[step.ID.Value])
		}
		results[lesson.ID] = result
	}
	return results, err
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// examColumns returns the class's exams. A class that has had none still has one column, which is empty.
func examColumns(room class.Room) []class.Exam {
	if len(room.Exams) == 0 {
		return []class.Exam{{}}
	}
	return room.Exams
}

func resultHeadings(room class.Room, lessons []*play.Lesson) []string {
	row := []string{"Nickname", "Joined (UTC)", "Votes", "Right votes", "Predictions missed"}
	for i := range examColumns(room) {
		row = append(row, views.ExamName(room, i)+" (%)")
	}
	for _, lesson := range lessons {
		row = append(row, asText(fmt.Sprintf("Steps done of %d: %s %s", len(lesson.Steps), lesson.Number, lesson.Title)))
	}
	return row
}

// resultRow gives each count a cell of its own, since a spreadsheet takes "3/8" for a date.
func (l lectern) resultRow(room class.Room, lessons []*play.Lesson, p class.Person) []string {
	right := 0
	for _, wasRight := range p.Answers {
		right += oneIf(wasRight)
	}
	missed, steps := l.progressCells(room, lessons, p)
	joined := p.Joined.UTC().Format("2006-01-02 15:04")
	row := []string{asText(p.Name), joined, strconv.Itoa(len(p.Answers)), strconv.Itoa(right), missed}
	for _, exam := range examColumns(room) {
		row = append(row, scoreCell(p, exam))
	}
	return append(row, steps...)
}

// progressCells returns how many predictions a member has missed, and how many steps of each lesson they have done.
// If the database cannot say, the cells say so. The votes and scores are in memory, and can still be exported.
func (l lectern) progressCells(room class.Room, lessons []*play.Lesson, p class.Person) (missed string, steps []string) {
	results := p.Results
	if !p.Left {
		var err error
		if results, err = l.server.resultsOf(l.course, room.State, p.Learner); err != nil {
			slog.Error("a learner's progress could not be exported", "class", room.ID, "member", p.ID, "error", err)
			const unknown = "could not be read"
			return unknown, slices.Repeat([]string{unknown}, len(lessons))
		}
	}
	total := 0
	for _, lesson := range lessons {
		total += results[lesson.ID].Missed
		steps = append(steps, strconv.Itoa(results[lesson.ID].Finished))
	}
	return strconv.Itoa(total), steps
}

func scoreCell(p class.Person, exam class.Exam) string {
	if score := p.Attempts[exam.Serial].Score; score != nil {
		return strconv.Itoa(*score)
	}
	if p.Unmarked(exam.Serial) && !exam.Ended.IsZero() {
		return "not marked"
	}
	return ""
}

func (l lectern) serveResults() error {
	l.server.collectExams(l.visit, l.class, awaited(l.class.Room()))
	room := l.class.Room()
	lessons := views.LessonsOf(l.course, room.Lessons)
	rows := [][]string{resultHeadings(room, lessons)}
	for _, p := range room.People {
		rows = append(rows, l.resultRow(room, lessons, p))
	}

	file := bytes.NewBufferString("\ufeff") // Without it, Excel does not take the file for UTF-8.
	table := csv.NewWriter(file)
	table.UseCRLF = true
	if err := table.WriteAll(rows); err != nil {
		return err
	}
	l.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	l.w.Header().Set("Content-Disposition", `attachment; filename="class-`+room.Code+`.csv"`)
	l.w.Header().Set("Cache-Control", "no-store")
	_, _ = file.WriteTo(l.w) // A teacher who has left needs no answer.
	return nil
}

// notText matches the start of a cell that a spreadsheet might take for a formula, a number or a date.
// Where a comma is the decimal sign, a semicolon starts a cell too.
var notText = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠\pN.($])`)

func asText(cell string) string { return notText.ReplaceAllString(cell, "$1'$2") }
