//go:build unix && !linux

package transport

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	ioctlUnread = 0x4004667f // FIONREAD, which package unix lacks
	pollHangUp  = unix.POLLHUP
)

// dieWithParent has no means here: the server sees only that its stdin closed.
func dieWithParent(*syscall.SysProcAttr) {}
