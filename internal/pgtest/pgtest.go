// Package pgtest gives tests databases on a real PostgreSQL.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// New returns the URL of an empty database, which is dropped when the test ends. With no server it skips the test, except in CI.
func New(t testing.TB) string {
	t.Helper()
	const reason = "TEST_POSTGRES names no server: run the tests under .ci/with-postgres"
	server := os.Getenv("TEST_POSTGRES")
	if server == "" && os.Getenv("CI") != "" {
		t.Fatal(reason)
	} else if server == "" {
		t.Skip(reason)
	}
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + name
	return address.String()
}

// Exec runs SQL in a database.
func Exec(t testing.TB, database, query string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, database)
	if err == nil {
		defer func() { _ = conn.Close(ctx) }()
		_, err = conn.Exec(ctx, query)
	}
	if err != nil {
		t.Fatal(err)
	}
}
