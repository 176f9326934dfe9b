package teacher

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/handlers/marks"
	"oplab/web/internal/views"
)

// Results sends the class's results as a CSV file, with a row for each member.
func Results(r Request) error {
	r.collectMarks(r.class.Room())
	room := r.class.Room()
	lessons := views.LessonsOf(r.Course, room.Lessons)
	rows := [][]string{headings(room, lessons)}
	for _, p := range room.People {
		rows = append(rows, row(r, room, lessons, p))
	}

	file := bytes.NewBufferString("\ufeff") // Without a byte order mark, Excel does not read the file as UTF-8.
	table := csv.NewWriter(file)
	table.UseCRLF = true
	if err := table.WriteAll(rows); err != nil {
		return err
	}
	r.W.Header().Set("Content-Type", "text/csv; charset=utf-8")
	r.W.Header().Set("Content-Disposition", `attachment; filename="class-`+room.Code+`.csv"`)
	r.W.Header().Set("Cache-Control", "no-store")
	_, _ = file.WriteTo(r.W) // A teacher who has left needs no answer.
	return nil
}

// examColumns returns the class's exams. A class that has had no exam still has one column, which is empty.
func examColumns(room classroom.Room) []classroom.Exam {
	if len(room.Exams) == 0 {
		return []classroom.Exam{{}}
	}
	return room.Exams
}

func headings(room classroom.Room, lessons []*play.Lesson) []string {
	cells := []string{"Nickname", "Joined (UTC)", "Votes", "Right votes", "Predictions missed"}
	for i := range examColumns(room) {
		cells = append(cells, views.ExamName(room, i)+" (%)")
	}
	for _, lesson := range lessons {
		heading := fmt.Sprintf("Steps done of %d: %s %s", len(lesson.Steps), lesson.Number, lesson.Title)
		cells = append(cells, asText(heading))
	}
	return cells
}

// row gives each count a cell of its own, because a spreadsheet reads "3/8" as a date.
func row(r Request, room classroom.Room, lessons []*play.Lesson, p classroom.Person) []string {
	right := 0
	for _, wasRight := range p.Answers {
		if wasRight {
			right++
		}
	}
	missed, steps := progressCells(r, room, lessons, p)
	joined := p.Joined.UTC().Format("2006-01-02 15:04")
	cells := []string{asText(p.Name), joined, strconv.Itoa(len(p.Answers)), strconv.Itoa(right), missed}
	for _, exam := range examColumns(room) {
		cells = append(cells, scoreCell(p, exam))
	}
	return append(cells, steps...)
}

// progressCells returns how many predictions a member has missed, and how many steps of each lesson they have done.
// If the database cannot say, the cells say so. The votes and scores are in memory, and can still be exported.
func progressCells(r Request, room classroom.Room, lessons []*play.Lesson, p classroom.Person) (string, []string) {
	results := p.Results
	if !p.Left {
		var err error
		if results, err = marks.Results(r.Request, room.State, p.Learner); err != nil {
			slog.Error("a learner's progress could not be exported", "class", room.ID, "member", p.ID, "error", err)
			const unknown = "could not be read"
			return unknown, slices.Repeat([]string{unknown}, len(lessons))
		}
	}
	missed := 0
	var steps []string
	for _, lesson := range lessons {
		missed += results[lesson.ID].Missed
		steps = append(steps, strconv.Itoa(results[lesson.ID].Finished))
	}
	return strconv.Itoa(missed), steps
}

func scoreCell(p classroom.Person, exam classroom.Exam) string {
	if score := p.Attempts[exam.Serial].Score; score != nil {
		return strconv.Itoa(*score)
	}
	if p.Unmarked(exam.Serial) && !exam.Ended.IsZero() {
		return "not marked"
	}
	return ""
}

// notText matches the start of a cell that a spreadsheet might read as a formula, a number or a date.
// Where a comma is the decimal sign, a semicolon starts a cell too.
var notText = regexp.MustCompile(`(^|;)([ "]*[=+\-@＝＋－＠\pN.($])`)

// asText makes a spreadsheet show a cell as it is.
func asText(cell string) string { return notText.ReplaceAllString(cell, "$1'$2") }
