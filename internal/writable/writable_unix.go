//go:build unix

// Package writable tells, without writing, whether this process may write to a file or folder.
package writable

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// Check returns why a write would fail, if it would.
func Check(path string) error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return &fs.PathError{Op: "writing to", Path: path, Err: err}
	}
	return nil
}
