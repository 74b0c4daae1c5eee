package transport

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	ioctlUnread = unix.TIOCINQ
	pollHangUp  = unix.POLLHUP | unix.POLLRDHUP
)

// dieWithParent passes on a SIGKILL, which the client meant for the server.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
