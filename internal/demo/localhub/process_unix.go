//go:build unix

package localhub

import "syscall"

// ownProcessGroup keeps a terminal's Ctrl-C from reaching the servers, so that the demo can stop the portal before them.
func ownProcessGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
