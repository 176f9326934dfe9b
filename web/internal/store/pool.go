package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// queryTimeout is how long a query or a transaction may take.
const queryTimeout = 30 * time.Second

// pool is a pool of connections to the database.
type pool struct {
	*sql.DB
	size int
	// statements holds a *sql.Stmt for each query that has run, because SQLite takes as long to parse a small query as
	// to run it. It is nil for PostgreSQL, where a pooler may give each transaction a different connection.
	statements *sync.Map
}

func newPool(db *sql.DB, size int, statements *sync.Map) *pool {
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &pool{DB: db, size: size, statements: statements}
}

func (db *pool) closeIdleConnections() {
	db.SetMaxIdleConns(0)
	db.SetMaxIdleConns(db.size)
}

// prepared returns nil if a query has not been prepared.
func (db *pool) prepared(query string) *sql.Stmt {
	if db.statements != nil {
		if known, found := db.statements.Load(query); found {
			return known.(*sql.Stmt)
		}
	}
	return nil
}

// prepare prepares a query for later use, and needs a free connection. A failure only makes the query slower.
func (db *pool) prepare(ctx context.Context, query string) {
	if db.statements == nil || db.prepared(query) != nil {
		return
	}
	if prepared, err := db.PrepareContext(ctx, query); err == nil {
		db.statements.Store(query, prepared)
	}
}

// statement is an SQL statement with its arguments.
type statement struct {
	query string
	args  []any
}

func stmt(query string, args ...any) statement { return statement{query, args} }

func (db *pool) read(ctx context.Context, query statement, found func(), columns ...any) (err error) {
	var rows *sql.Rows
	db.prepare(ctx, query.query)
	if prepared := db.prepared(query.query); prepared != nil {
		rows, err = prepared.QueryContext(ctx, query.args...)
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

func (db *pool) transact(change func(*transaction) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit, this does nothing.
	t := &transaction{ctx: ctx, tx: tx, db: db}
	if err := change(t); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, query := range t.unprepared {
		db.prepare(ctx, query)
	}
	return nil
}
