package store

// SavedClass is a class's state, and that of each of its members, by learner.
type SavedClass struct {
	State   string
	Members map[string]string
}

// Classes returns them all, by id.
func (s *Store) Classes() (map[string]SavedClass, error) {
	classes := map[string]SavedClass{}
	var id, state, learner, member string
	return classes, s.read(do(`SELECT id, classes.state, coalesce(learner, ''), coalesce(members.state, '')
		FROM classes LEFT JOIN members ON class = id`), func() {
		if _, seen := classes[id]; !seen {
			classes[id] = SavedClass{state, map[string]string{}}
		}
		if learner != "" {
			classes[id].Members[learner] = member
		}
	}, &id, &state, &learner, &member)
}

// SaveClass stores what has changed of a class. An empty State is left as it is, and an empty member is removed.
func (s *Store) SaveClass(id string, changes SavedClass) error {
	var statements []statement
	if changes.State != "" {
		statements = append(statements, do(`INSERT INTO classes VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET state = $2`, id, changes.State))
	}
	for learner, state := range changes.Members {
		if state == "" {
			statements = append(statements, do(`DELETE FROM members WHERE class = $1 AND learner = $2`, id, learner))
		} else {
			statements = append(statements, do(`INSERT INTO members VALUES ($1, $2, $3) ON CONFLICT (class, learner) DO UPDATE SET state = $3`, id, learner, state))
		}
	}
	return s.update(func(t *transaction) error {
		if s.Lost(ClassesKey) {
			return ErrDeposed
		}
		return t.write(statements...)
	})
}

// DeleteClass removes a class with its nicknames, votes and scores. Its learners keep their own progress.
func (s *Store) DeleteClass(id string) error {
	return s.erase(do(`DELETE FROM members WHERE class = $1`, id), do(`DELETE FROM classes WHERE id = $1`, id))
}

// Memberships returns a learner's state in each class that they have been in.
func (s *Store) Memberships(learner string) (states []string, err error) {
	var state string
	err = s.read(do(`SELECT state FROM members WHERE learner = $1`, learner), func() { states = append(states, state) }, &state)
	return states, err
}

// recordsOf finds all of a learner's rows. After a merge, a second record in one class has the key LEARNER/MEMBER.
const recordsOf = ` FROM members WHERE learner = $1 OR learner LIKE $1 || '/%'`

// HasClassRecords reports whether any class has a record of a learner.
func (s *Store) HasClassRecords(learner string) (found bool, err error) {
	err = s.read(do(`SELECT EXISTS (SELECT 1`+recordsOf+`)`, learner), nil, &found)
	return found, err
}
