package classroom

import "errors"

// ErrNoVote is a sentence for the teacher.
var ErrNoVote = errors.New("No vote is open.")

// Poll is the vote on a prediction, as it stood when the class moved on. The votes are in the members' records.
type Poll struct {
	Round  int            `json:"round"`
	Before map[string]int `json:"before,omitempty"`
	// Revealed is true once the class has seen the answer. Nobody can vote after that.
	Revealed bool `json:"revealed,omitempty"`
}

func (s *State) keepPoll() {
	if pace := s.Pace; pace.Polling() {
		poll := Poll{Round: pace.Round, Before: pace.Before, Revealed: pace.Mode == Revealing}
		s.Polls = with(s.Polls, pace.Place(), poll)
	}
}

// openPoll continues the vote that the class left on this step, or else opens a first round.
func (s *State) openPoll() {
	if s.Pace.Mode != Voting {
		return
	}
	poll, found := s.Polls[s.Pace.Place()]
	if !found {
		poll.Round = s.Pace.Serial
	}
	s.Pace.Round = poll.Round
	s.Pace.Before = poll.Before
	if poll.Revealed {
		s.showAnswer()
	}
}

// VoteAgain opens another round. The tally of the round that ends stays on show beside the new one.
func (s *State) VoteAgain(tally map[string]int) error {
	if s.Pace.Mode != Voting {
		return ErrNoVote
	}
	s.Send(s.Pace)
	s.Pace.Round = s.Pace.Serial
	if len(tally) > 0 {
		s.Pace.Before = tally
	}
	return nil
}

// Reveal closes the vote.
func (s *State) Reveal() error {
	if s.Pace.Mode != Voting {
		return ErrNoVote
	}
	s.showAnswer()
	return nil
}

func (s *State) showAnswer() {
	s.Pace.Mode = Revealing
	s.HideVotes = false
}
