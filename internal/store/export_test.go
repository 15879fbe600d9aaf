package store

import (
	"context"
	"fmt"
)

// LimitPages has SQLite act as if the disk had room for no more than so many pages, or than are in use.
func (s *Store) LimitPages(ctx context.Context, pages int) error {
	_, err := s.writer.ExecContext(ctx, fmt.Sprint("PRAGMA max_page_count = ", pages))
	return err
}
