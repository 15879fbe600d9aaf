package store

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
)

const (
	maxKeptStatements = 200
	// maxKeptArguments leaves out the statements with a list of ids, of which there is one for each length.
	maxKeptArguments = 32
)

// statementCache compiles each statement of a pool once. Unlike PostgreSQL's driver, SQLite's keeps none,
// and for most statements compiling takes longer than running.
type statementCache struct {
	db      *sql.DB
	byQuery sync.Map
	size    atomic.Int32
	// missed holds the queries that transactions have not found here.
	missed sync.Map
}

func (c *statementCache) kept(query string) *sql.Stmt {
	statement, _ := c.byQuery.Load(query)
	kept, _ := statement.(*sql.Stmt)
	return kept
}

// keep returns nil if the cache is full, or if the statement cannot be compiled just now. It needs a free connection.
func (c *statementCache) keep(ctx context.Context, query string) *sql.Stmt {
	if kept := c.kept(query); kept != nil || c.size.Load() >= maxKeptStatements {
		return kept
	}
	statement, err := c.db.PrepareContext(ctx, query)
	if err != nil {
		return nil
	}
	if _, lost := c.byQuery.LoadOrStore(query, statement); lost {
		statement.Close()
	} else {
		c.size.Add(1)
	}
	return c.kept(query)
}

// keepMissed is called before a transaction takes the pool's connection.
func (c *statementCache) keepMissed(ctx context.Context) {
	for query := range c.missed.Range {
		c.missed.Delete(query)
		c.keep(ctx, query.(string))
	}
}

func (c *statementCache) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return c.db.ExecContext(ctx, query, args...)
}

func (c *statementCache) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if len(args) <= maxKeptArguments {
		if statement := c.keep(ctx, query); statement != nil {
			return statement.QueryContext(ctx, args...)
		}
	}
	return c.db.QueryContext(ctx, query, args...)
}

// cachingTx is a transaction that uses a statementCache. It has the pool's only connection, so it cannot add to the cache itself.
type cachingTx struct {
	tx         *sql.Tx
	cache      *statementCache
	statements map[string]*sql.Stmt
}

func (p cachingTx) prepare(ctx context.Context, query string, arguments int) (statement *sql.Stmt, err error) {
	if p.statements[query] != nil {
		return p.statements[query], nil
	}
	if kept := p.cache.kept(query); kept != nil {
		p.statements[query] = p.tx.StmtContext(ctx, kept)
		return p.statements[query], nil
	}
	if arguments <= maxKeptArguments {
		p.cache.missed.Store(query, true)
	}
	p.statements[query], err = p.tx.PrepareContext(ctx, query)
	return p.statements[query], err
}

func (p cachingTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := p.prepare(ctx, query, len(args))
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (p cachingTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.prepare(ctx, query, len(args))
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
