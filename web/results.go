package web

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"strconv"

	"oplab/internal/play"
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

// serveResults gives each count a cell of its own, since a spreadsheet takes "3/8" for a date.
func (l lectern) serveResults() error {
	if err := l.markExams(false); err != nil {
		return err
	}
	room := l.class.Room()
	lessons := views.LessonsOf(l.course, room.Lessons)
	rows := [][]string{{"Nickname", "Joined (UTC)", "Votes", "Right votes", "Predictions missed", "Exam (%)"}}
	for _, lesson := range lessons {
		rows[0] = append(rows[0], asText(fmt.Sprintf("Steps done of %d: %s %s", len(lesson.Steps), lesson.Number, lesson.Title)))
	}
	for _, p := range room.People {
		results, right, missed, score, steps := p.Results, 0, 0, "", []string{}
		if !p.Left {
			var err error
			if results, err = l.server.resultsOf(l.course, room.State, p.Learner); err != nil {
				return err
			}
		}
		for _, wasRight := range p.Answers {
			right += oneIf(wasRight)
		}
		for _, lesson := range lessons {
			steps, missed = append(steps, strconv.Itoa(results[lesson.ID].Finished)), missed+results[lesson.ID].Missed
		}
		if p.Score != nil {
			score = strconv.Itoa(*p.Score)
		}
		rows = append(rows, append([]string{
			asText(p.Name), p.Joined.UTC().Format("2006-01-02 15:04"), strconv.Itoa(len(p.Answers)), strconv.Itoa(right), strconv.Itoa(missed), score,
		}, steps...))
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
