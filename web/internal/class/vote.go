package class

import "errors"

var errNoVote = errors.New("No vote is open.")

// Poll is the vote on a prediction, as it stood when the room moved on. The votes are in the members' records.
type Poll struct {
	Round  int            `json:"round"`
	Before map[string]int `json:"before,omitempty"`
	// Revealed is true once the room has seen the answer. Nobody can vote after that.
	Revealed bool `json:"revealed,omitempty"`
}

func (s *State) keepPoll() {
	if pace := s.Pace; pace.Polling() {
		poll := Poll{Round: pace.Round, Before: pace.Before, Revealed: pace.Mode == Revealing}
		s.Polls = with(s.Polls, pace.Place(), poll)
	}
}

// openPoll continues the vote that the room left on this step, or else opens a first round.
func (s *State) openPoll() {
	if s.Pace.Mode != Voting {
		return
	}
	poll, found := s.Polls[s.Pace.Place()]
	if !found {
		poll.Round = s.Pace.Serial
	}
	s.Pace.Round, s.Pace.Before = poll.Round, poll.Before
	if poll.Revealed {
		s.Pace.Mode, s.HideVotes = Revealing, false
	}
}

// VoteAgain opens another round. tally is that of the round which ends, and stays on show beside the new one.
func (s *State) VoteAgain(tally map[string]int) error {
	if s.Pace.Mode != Voting {
		return errNoVote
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
		return errNoVote
	}
	s.Pace.Mode, s.HideVotes = Revealing, false
	return nil
}

// Vote replaces a learner's vote in a round, if that round is still open.
func (c *Class) Vote(learner string, round int, option string, right bool) error {
	return c.locked(func() error {
		pace := c.state.Pace
		if pace.Mode != Voting || pace.Round != round {
			return errors.New("The vote has closed.")
		}
		return c.edit(learner, func(m *member) {
			m.Votes = with(m.Votes, round, option)
			m.Answers = with(m.Answers, pace.Place(), right)
		})
	})
}

func (m *member) vote(pace Pace) string {
	if !pace.Polling() {
		return ""
	}
	return m.Votes[pace.Round]
}
