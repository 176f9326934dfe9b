package lessons

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"oplab/internal/lesson/play"
)

// maxReply is how long an answer may be, in characters.
const maxReply = 200

// reply takes an answer, and compares it with what the cluster says at this moment.
func (r *run) reply(id, text string) error {
	i := slices.IndexFunc(r.step().Goals, func(g play.Goal) bool { return g.Asks() && g.ID.Value == id })
	inExam := r.lesson.ID == play.ExamID // It takes whatever is in the field, and says nothing of how the task is going.
	switch {
	case i < 0:
		return noSuch("question", id)
	case utf8.RuneCountInString(text) > maxReply:
		return fmt.Errorf("An answer may have %d characters, and this one has more.", maxReply)
	case r.predicting():
		return errPredict
	case r.progress.Goals[i].Waiting && !inExam:
		return errors.New("Meet the goals above this question first.")
	case plainAnswer(text) == "" && !inExam:
		return errors.New("Type an answer first.")
	}
	state := &r.progress.Goals[i]
	state.Reply, r.lastReply = strings.TrimSpace(text), plainAnswer(text)
	state.Met = r.lastReply != "" && slices.ContainsFunc(r.answers(i), func(right string) bool { return plainAnswer(right) == r.lastReply })
	r.say(map[bool]string{true: "That is right.", false: "That is not what the cluster says."}[state.Met])
	return nil
}

// answers returns all that a goal would take now.
func (r *run) answers(goal int) []string {
	value, _ := r.step().Goals[goal].Answer.Eval(r.variables())
	if one, ok := value.(string); ok {
		return []string{one}
	}
	several, _ := value.([]string)
	return several
}

// plainAnswer drops what people add when they type or paste: capitals, spaces, quotes and a full stop.
func plainAnswer(text string) string {
	return strings.Trim(strings.Join(strings.Fields(strings.ToLower(text)), " "), " .\"'`‘’“”")
}
