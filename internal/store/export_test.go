package store

import (
	"context"
	"fmt"
	"io"
)

// LimitPages has SQLite act as if the disk had room for no more than so many pages, or than are in use.
func (s *Store) LimitPages(ctx context.Context, pages int) error {
	_, err := s.writer.ExecContext(ctx, fmt.Sprint("PRAGMA max_page_count = ", pages))
	return err
}

// LeaveUnread asks PostgreSQL for more than a connection can buffer, and reads none of it.
func (tx *Tx) LeaveUnread(ctx context.Context) (io.Closer, error) {
	return tx.db.QueryContext(ctx, `SELECT repeat('x', 1000000) FROM generate_series(1, 500)`) //nolint:rowserrcheck // The caller leaves it unread.
}
