//go:build !unix

package demo

import (
	"errors"
	"os"
)

func lock(*os.File) error {
	return errors.New("the demo needs Linux or macOS: on Windows, run it in WSL")
}
