package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"slipway.dev/slipway/internal/cluster"
)

// Queries holds the database's read methods, which work alike inside and outside a transaction.
type Queries struct {
	db interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	engine engine
	// batch is set during Each.
	batch *statementBatch
}

// NewID returns an id that is safe in URLs, branch names and commit trailers.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// columns gives the addresses of a record's fields, in the order of a statement's columns.
type columns[T any] func(*T) []any

func single[T any](value *T) []any { return []any{value} }

func (q Queries) exec(ctx context.Context, query string, args ...any) error {
	if q.batch != nil {
		// It need not wait, since an error ends the whole transaction anyway.
		q.batch.queued.Queue(query, driverValues(args)...)
		return nil
	}
	ctx, cancel := q.engine.withTimeout(ctx)
	defer cancel()
	_, err := q.db.ExecContext(ctx, query, driverValues(args)...)
	return q.engine.classify(err)
}

// driverValues converts arguments so that SQLite and PostgreSQL store the same. What cannot be converted is left for the SQL driver to
// report.
func driverValues(args []any) []any {
	values := slices.Clone(args)
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if text, ok := value.(string); ok {
			// PostgreSQL refuses invalid UTF-8 and NUL bytes, and a hub's message or a mistyped URL can hold either.
			value = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
		}
		if err == nil {
			values[i] = value
		}
	}
	return values
}

type rowScanner interface{ Scan(into ...any) error }

func all[T any](ctx context.Context, q Queries, fields columns[T], query string, args ...any) ([]T, error) {
	var records []T
	err := q.read(ctx, query, driverValues(args), func(row rowScanner) error {
		var record T
		if err := row.Scan(fields(&record)...); err != nil {
			return fmt.Errorf("scanning a row: %w", err)
		}
		records = append(records, record)
		return nil
	})
	return records, err
}

func (q Queries) read(ctx context.Context, query string, args []any, scan func(rowScanner) error) error {
	if q.batch != nil {
		return q.batch.read(query, args, scan)
	}
	ctx, cancel := q.engine.withTimeout(ctx)
	defer cancel()
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return q.engine.classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return q.engine.classify(rows.Err())
}

// one returns the first record, or NotFound. Its message is the same whether the record is missing or belongs to another org.
func one[T any](ctx context.Context, q Queries, noun string, fields columns[T], query string, args ...any) (record T, err error) {
	records, err := all(ctx, q, fields, query, args...)
	if err != nil {
		return record, fmt.Errorf("reading a %s: %w", noun, err)
	}
	if len(records) == 0 {
		return record, cluster.Refuse(cluster.NotFound, "There is no such %s.", noun)
	}
	return records[0], nil
}

// oneOrZero returns the first record, or the zero value if there is none.
func oneOrZero[T any](ctx context.Context, q Queries, fields columns[T], query string, args ...any) (record T, err error) {
	records, err := all(ctx, q, fields, query, args...)
	if len(records) > 0 {
		record = records[0]
	}
	return record, err
}

// anyRow runs a statement that returns one text column, and reports whether it returned a row.
func (q Queries) anyRow(ctx context.Context, query string, args ...any) (bool, error) {
	rows, err := all(ctx, q, single[string], query, args...)
	return len(rows) > 0, err
}

// requireRow runs a statement that returns one text column, and returns NotFound if it returned no row.
func (q Queries) requireRow(ctx context.Context, noun, query string, args ...any) error {
	_, err := one(ctx, q, noun, single[string], query, args...)
	return err
}

// filter builds a WHERE clause. Values only ever travel as arguments.
type filter struct {
	conditions []string
	args       []any
}

func (f *filter) arg(value any) string {
	f.args = append(f.args, value)
	return "$" + strconv.Itoa(len(f.args))
}

func (f *filter) and(condition string) { f.conditions = append(f.conditions, condition) }

func (f *filter) equalIfSet(column, value string) {
	if value != "" {
		f.and(column + " = " + f.arg(value))
	}
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// maxSearchWords keeps a pasted paragraph from becoming a huge statement.
const maxSearchWords = 8

func searchWords(search string) []string {
	words := strings.Fields(search)
	return words[:min(len(words), maxSearchWords)]
}

// containsWords matches if each word of a search is part of the text, in any case.
func (f *filter) containsWords(text, search string) {
	for _, word := range searchWords(norm.NFC.String(strings.ToLower(search))) {
		f.and(f.lowered(text, word) + ` LIKE ` + f.arg("%"+likeEscaper.Replace(word)+"%") + ` ESCAPE '\'`)
	}
}

// maxLoweredLetters keeps a statement's nesting within what the engines take.
const maxLoweredLetters = 40

// lowered returns the SQL for a text with the letters of a lower-case word in lower case. In both engines, LOWER only knows ASCII.
func (f *filter) lowered(text, word string) string {
	text = `LOWER(` + text + `)`
	letters := slices.DeleteFunc([]rune(word), func(letter rune) bool { return letter <= unicode.MaxASCII })
	slices.Sort(letters)
	letters = slices.Compact(letters)
	for _, letter := range letters[:min(len(letters), maxLoweredLetters)] {
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			text = `REPLACE(` + text + `, ` + f.arg(string(other)) + `, ` + f.arg(string(letter)) + `)`
		}
	}
	return text
}

// unindexed stops the query planner from using a text column's index. SQLite assumes that any index is selective, though one org may
// have most rows.
func unindexed(column string) string { return column + " || ''" }

func (f *filter) where() string { return " WHERE " + strings.Join(f.conditions, " AND ") }

// whereIn adds the condition "column IN (values)", which matches nothing when there are no values.
func whereIn[T any](f *filter, column string, values []T) { f.and(anyOf(f, column, values)) }

// anyOf returns the SQL for "column IN (values)". With no values it is NULL.
func anyOf[T any](f *filter, column string, values []T) string {
	var marks []string
	for _, value := range values {
		marks = append(marks, f.arg(value))
	}
	return "(" + column + " IN (" + cmp.Or(strings.Join(marks, ", "), "NULL") + "))"
}

// millis stores a time as Unix milliseconds.
type millis struct{ time *time.Time }

func (m millis) Value() (driver.Value, error) { return m.time.UnixMilli(), nil }

func (m millis) Scan(source any) error {
	var number sql.NullInt64
	err := number.Scan(source)
	*m.time = time.UnixMilli(number.Int64).UTC()
	return err
}

// asJSON stores what a pointer leads to as JSON text.
type asJSON struct{ pointer any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.pointer)
	return string(text), err
}

func (j asJSON) Scan(source any) error {
	var text sql.NullString
	if err := text.Scan(source); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String), j.pointer)
}

// millisOrNull stores the zero time as NULL.
type millisOrNull millis

func (m millisOrNull) Value() (driver.Value, error) {
	if m.time.IsZero() {
		return nil, nil
	}
	return millis(m).Value()
}

func (m millisOrNull) Scan(source any) error {
	if source == nil {
		return nil
	}
	return millis(m).Scan(source)
}
