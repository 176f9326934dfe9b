package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"

	"oplab/web/internal/progress"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// plainError is an error whose text is written for learners. The text completes a sentence that ends in "because".
type plainError string

func (e plainError) Error() string { return string(e) }

const (
	errDiskFull    plainError = "the disk is full"
	errUnreachable plainError = "the database cannot be reached"
	errReadOnly    plainError = "the database does not accept changes at the moment"
	errSlow        plainError = "the database did not answer in time"
)

// Cause says in plain words why the store has failed. It is shown to learners, so it never passes on the database's
// own message, which may name a table, a host or a user. That message is in the server's log.
func Cause(err error) string {
	if cause := knownCause(err); cause != "" {
		return string(cause)
	}
	return "the server has a fault, which is recorded in its log"
}

func knownCause(err error) plainError {
	if plain, ok := errors.AsType[plainError](err); ok {
		return plain
	}
	if refused, ok := errors.AsType[progress.BudgetError](err); ok {
		return plainError(refused)
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteCause(failure.Code() & 0xff) // The other bits are detail.
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return errUnreachable
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return postgresCause(failure.Code)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errSlow
	}
	_, isNetwork := errors.AsType[net.Error](err)
	isDisconnect := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn)
	if isNetwork || isDisconnect || pgconn.SafeToRetry(err) {
		return errUnreachable
	}
	return ""
}

func sqliteCause(code int) plainError {
	switch code {
	case codes.SQLITE_FULL:
		return errDiskFull
	case codes.SQLITE_IOERR:
		return "the disk is full or faulty"
	case codes.SQLITE_NOTADB, codes.SQLITE_CORRUPT:
		return "the database is damaged"
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return "the database cannot be opened for writing"
	case codes.SQLITE_BUSY:
		return "another program has locked the database"
	}
	return ""
}

func postgresCause(code string) plainError {
	switch {
	case strings.HasPrefix(code, "57P"), strings.HasPrefix(code, "08"): // A shutdown, or a failed connection.
		return errUnreachable
	case code == "25006": // read_only_sql_transaction
		return errReadOnly
	case code == "53100": // disk_full
		return errDiskFull
	}
	return ""
}
