//go:build !unix

package localhub

import "syscall"

func ownProcessGroup() *syscall.SysProcAttr { return nil }
