package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// patience is how long a query or a transaction may take.
const patience = 30 * time.Second

// database is a pool of connections.
type database struct {
	*sql.DB
	size int
	// statements holds a *sql.Stmt for each query that has run, since SQLite takes as long to parse a small one as to
	// run it. It is nil for PostgreSQL, where a pooler may give each transaction another connection.
	statements *sync.Map
}

func newDatabase(db *sql.DB, size int, statements *sync.Map) *database {
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &database{DB: db, size: size, statements: statements}
}

func (db *database) closeIdleConnections() {
	db.SetMaxIdleConns(0)
	db.SetMaxIdleConns(db.size)
}

// prepared returns nil if a query has not been prepared.
func (db *database) prepared(query string) *sql.Stmt {
	if db.statements != nil {
		if known, found := db.statements.Load(query); found {
			return known.(*sql.Stmt)
		}
	}
	return nil
}

// prepare needs a free connection. If it fails, the query is only slower the next time.
func (db *database) prepare(ctx context.Context, query string) {
	if db.statements == nil || db.prepared(query) != nil {
		return
	}
	if stmt, err := db.PrepareContext(ctx, query); err == nil {
		db.statements.Store(query, stmt)
	}
}

type statement struct {
	query string
	args  []any
}

func do(query string, args ...any) statement { return statement{query, args} }

// read scans each row of a query's result into columns, and then calls found, if that is not nil.
func (s *Store) read(query statement, found func(), columns ...any) error {
	if s.Unreachable() {
		return errUnreachable
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return s.report(s.reader.read(ctx, query, found, columns...))
}

func (db *database) read(ctx context.Context, query statement, found func(), columns ...any) (err error) {
	var rows *sql.Rows
	db.prepare(ctx, query.query)
	if stmt := db.prepared(query.query); stmt != nil {
		rows, err = stmt.QueryContext(ctx, query.args...)
	} else {
		rows, err = db.QueryContext(ctx, query.query, query.args...)
	}
	if err != nil {
		return err
	}
	return scan(rows, found, columns)
}

func scan(rows *sql.Rows, found func(), columns []any) error {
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
