package store

import (
	"context"
	"database/sql"
)

// preparing is a transaction that compiles each statement once. Unlike PostgreSQL's driver, SQLite's keeps none,
// and in a batch of observations compiling takes longer than running. The statements end with the transaction.
type preparing struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
}

func (p preparing) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if p.statements[query] == nil {
		p.statements[query], err = p.tx.PrepareContext(ctx, query)
	}
	return p.statements[query], err
}

func (p preparing) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p preparing) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
