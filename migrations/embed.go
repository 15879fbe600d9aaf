// Package migrations holds the database schema, in SQL that SQLite and PostgreSQL both run.
// A released migration is never edited: add another.
package migrations

import "embed"

// FS holds the migrations, in goose's format.
//
//go:embed *.sql
var FS embed.FS
