//go:build !unix

package writable

import "os"

// Check can tell only whether the path exists.
func Check(path string) error {
	_, err := os.Stat(path)
	return err
}
