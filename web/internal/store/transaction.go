package store

import (
	"context"
	"database/sql"
)

// transaction is an open transaction. Code that has one must not use the store in any other way, because the
// transaction may hold the only connection.
type transaction struct {
	ctx context.Context
	tx  *sql.Tx
	db  *pool
	// unprepared holds the queries to prepare once the connection is free.
	unprepared []string
}

func (t *transaction) write(statements ...statement) error {
	for _, each := range statements {
		if err := t.read(each, nil); err != nil {
			return err
		}
	}
	return nil
}

// read is like [backend.read], inside the transaction.
func (t *transaction) read(query statement, found func(), columns ...any) (err error) {
	var rows *sql.Rows
	if prepared := t.db.prepared(query.query); prepared != nil {
		rows, err = t.tx.StmtContext(t.ctx, prepared).QueryContext(t.ctx, query.args...)
	} else {
		t.unprepared = append(t.unprepared, query.query)
		rows, err = t.tx.QueryContext(t.ctx, query.query, query.args...)
	}
	if err != nil {
		return err
	}
	return scan(rows, found, columns)
}

func (t *transaction) version(learner, lesson string) (v version, err error) {
	query := stmt(`SELECT coalesce(changed, saved), length(state)
		FROM lessons LEFT JOIN changes USING (learner, lesson) WHERE learner = $1 AND lesson = $2`, learner, lesson)
	err = t.read(query, func() { v.exists = true }, &v.changed, &v.size)
	return v, err
}
