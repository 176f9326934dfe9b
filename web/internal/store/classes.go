package store

// classStore stores classes and their members.
type classStore struct{ *backend }

// SavedClass holds the state of a class, and the state of each member by learner id.
type SavedClass struct {
	State   string
	Members map[string]string
}

// Classes returns all saved classes, by id.
func (s *classStore) Classes() (map[string]SavedClass, error) {
	classes := map[string]SavedClass{}
	var id, state, learner, member string
	return classes, s.read(stmt(`SELECT id, classes.state, coalesce(learner, ''), coalesce(members.state, '')
		FROM classes LEFT JOIN members ON class = id`), func() {
		if _, seen := classes[id]; !seen {
			classes[id] = SavedClass{state, map[string]string{}}
		}
		if learner != "" {
			classes[id].Members[learner] = member
		}
	}, &id, &state, &learner, &member)
}

// SaveClass stores the changes to a class. An empty State leaves the stored state unchanged, and a member with an empty
// state is removed.
func (s *classStore) SaveClass(id string, changes SavedClass) error {
	var statements []statement
	if changes.State != "" {
		statements = append(statements, stmt(`INSERT INTO classes VALUES ($1, $2)
			ON CONFLICT (id) DO UPDATE SET state = $2`, id, changes.State))
	}
	for learner, state := range changes.Members {
		if state == "" {
			statements = append(statements, stmt(`DELETE FROM members WHERE class = $1 AND learner = $2`, id, learner))
		} else {
			statements = append(statements, stmt(`INSERT INTO members VALUES ($1, $2, $3)
				ON CONFLICT (class, learner) DO UPDATE SET state = $3`, id, learner, state))
		}
	}
	return s.update(func(t *transaction) error {
		if s.claims.isLost(ClassesKey) {
			return ErrDeposed
		}
		return t.write(statements...)
	})
}

// DeleteClass removes a class with its nicknames, votes and scores. Its learners keep their own progress.
func (s *classStore) DeleteClass(id string) error {
	return s.erase(stmt(`DELETE FROM members WHERE class = $1`, id), stmt(`DELETE FROM classes WHERE id = $1`, id))
}

// Memberships returns a learner's state in each class that they have been in.
func (s *classStore) Memberships(learner string) (states []string, err error) {
	var state string
	query := stmt(`SELECT state FROM members WHERE learner = $1`, learner)
	err = s.read(query, func() { states = append(states, state) }, &state)
	return states, err
}

// memberRows is the end of a query that finds all of a learner's rows in the table members. After a merge, a learner's
// second row in one class has the key LEARNER/MEMBER.
const memberRows = ` FROM members WHERE learner = $1 OR learner LIKE $1 || '/%'`

// HasClassRecords reports whether any class has a record of a learner.
func (s *classStore) HasClassRecords(learner string) (found bool, err error) {
	err = s.read(stmt(`SELECT EXISTS (SELECT 1`+memberRows+`)`, learner), nil, &found)
	return found, err
}
