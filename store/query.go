package store

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"example.com/tracker/internal/usererror"
)

// RunQuery runs one statement that a user typed, which may only read this file. It
// calls start with the names of the columns, then row with each row's values:
// nil, int64, float64, string or []byte. The file is locked against writers
// meanwhile, so neither may wait for a reader of its output.
func (db *DB) RunQuery(ctx context.Context, query string, onColumns func(columns []string), onRow func(values []any) error) error {
	if err := checkSingleStatement(query); err != nil {
		return err
	}
	// The pool may replace a connection, and its authorizer with it; a Conn stays the same.
	conn, err := db.sql.Conn(ctx)
	if err != nil {
		return db.translateError(err)
	}
	defer func() {
		_ = setAuthorizer(conn, nil) // fails only on a connection that the pool will discard
		_ = conn.Close()
	}()
	if err := setAuthorizer(conn, authorizeReadsOnly); err != nil {
		return err
	}
	rows, err := conn.QueryContext(ctx, query)
	if err != nil {
		return db.translateQueryError(ctx, err)
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	if err != nil {
		return db.translateQueryError(ctx, err)
	}
	onColumns(columns)
	values := make([]any, len(columns))
	targets := make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return db.translateQueryError(ctx, err)
		}
		if err := onRow(values); err != nil {
			return err
		}
	}
	return db.translateQueryError(ctx, rows.Err())
}

// checkSingleStatement refuses several statements, of which the driver would run all and
// show only one.
func checkSingleStatement(query string) error {
	quotedPattern := regexp.MustCompile("'[^']*'|\"[^\"]*\"|`[^`]*`|" + `\[[^\]]*\]|--[^\n]*|(?s:/\*.*?(?:\*/|$))`)
	unquoted := quotedPattern.ReplaceAllStringFunc(query, func(text string) string {
		if isComment := text[0] == '-' || text[0] == '/'; isComment {
			return " "
		}
		return "x"
	})
	if unquoted = strings.Trim(unquoted, "; \t\r\n"); unquoted == "" || strings.Contains(unquoted, ";") {
		return usererror.Errorf(`sql is read-only and takes exactly one statement, such as "SELECT * FROM runs"`)
	}
	return nil
}

func setAuthorizer(conn *sql.Conn, authorizer sqlite.AuthorizerFn) error {
	return conn.Raw(func(raw any) error {
		registerer, ok := raw.(sqlite.AuthorizerRegisterer)
		if !ok {
			return errors.New("the SQLite driver has no authorizer")
		}
		return registerer.RegisterAuthorizer(authorizer)
	})
}

var (
	// introspectionPragmas change nothing, whatever their argument.
	introspectionPragmas = []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info",
		"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check"}
	// settingPragmas change nothing as long as they have no argument.
	settingPragmas = []string{"application_id", "user_version", "journal_mode", "page_count", "page_size", "freelist_count"}
)

// authorizeReadsOnly is what keeps a query from writing. Opening the file read-only
// would stop neither ATTACH nor VACUUM INTO.
func authorizeReadsOnly(action sqlite.AuthorizerActionCode, name, argument, _, _ string) sqlite.AuthorizerReturnCode {
	switch action {
	case sqlite.AuthSelect, sqlite.AuthRead, sqlite.AuthFunction, sqlite.AuthRecursive:
		return sqlite.AuthorizerOK
	case sqlite.AuthPragma:
		name = strings.ToLower(name)
		if slices.Contains(introspectionPragmas, name) || argument == "" && slices.Contains(settingPragmas, name) {
			return sqlite.AuthorizerOK
		}
	}
	return sqlite.AuthorizerDeny
}

// translateQueryError tells the faults of a statement from those of the file.
func (db *DB) translateQueryError(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	switch getErrorCode(err) {
	case sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY:
		return usererror.Errorf("sql is read-only, and this statement does more than read %s; "+
			"use SELECT, or the commands tag, rm and snapshot", db.path)
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return db.translateError(err)
	}
	return usererror.Errorf("%w; `tracker sql --help` lists the views and their columns", err)
}
