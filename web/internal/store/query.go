package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// patience is how long a query or a transaction may take.
const patience = 30 * time.Second

// database keeps its statements, since SQLite takes as long to parse a small one as to run it.
type database struct {
	*sql.DB
	statements sync.Map
}

func (db *database) prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, found := db.statements.Load(query); found {
		return known.(*sql.Stmt), nil
	}
	stmt, err := db.PrepareContext(ctx, query) //nolint:sqlclosecheck // It lasts as long as the database.
	if err == nil {
		db.statements.Store(query, stmt)
	}
	return stmt, err
}

type statement struct {
	query string
	args  []any
}

func do(query string, args ...any) statement { return statement{query, args} }

// write carries out all of the statements, or none. It is not tied to a request, so a page that closes cannot cut it short.
func (s *Store) write(statements ...statement) (err error) {
	defer func() {
		if err != nil {
			s.failedWrites.Add(1)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	prepared := make([]*sql.Stmt, len(statements))
	for i, each := range statements { // The transaction may take the only connection.
		if prepared[i], err = s.db.prepared(ctx, each.query); err != nil {
			return err
		}
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit, this does nothing.
	if err := s.fence(ctx, tx); err != nil {
		return err
	}
	for i, each := range statements {
		if _, err := tx.StmtContext(ctx, prepared[i]).ExecContext(ctx, each.args...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// read scans each row of a query's result into columns, and then calls found, if that is not nil.
func (s *Store) read(query statement, found func(), columns ...any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	stmt, err := s.reader.prepared(ctx, query.query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(ctx, query.args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if found != nil {
			found()
		}
	}
	return rows.Err()
}
