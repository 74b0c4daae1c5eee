//go:build unix && !linux

package transport

import "syscall"

// dieWithParent has no means here: the server sees only that its stdin closed.
func dieWithParent(*syscall.SysProcAttr) {}
