//go:build unix

package transport

import (
	"os"

	"golang.org/x/sys/unix"
)

// unreadBytes returns how much a pipe holds.
func unreadBytes(pipe *os.File) (count int) {
	withDescriptor(pipe, func(fd int) { count, _ = unix.IoctlGetInt(fd, ioctlUnread) })
	return count
}

// IsComplete reports whether nobody can add to input, though some of it may be
// unread: it is a plain file, or a pipe or socket whose writer has closed it.
func IsComplete(input *os.File) (complete bool) {
	if isPlainFile(input) {
		return true
	}
	withDescriptor(input, func(fd int) {
		watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN | pollHangUp}}
		_, _ = unix.Poll(watched, 0)
		complete = watched[0].Revents&pollHangUp != 0
	})
	return complete
}

// withDescriptor is for where File.Fd would turn the file's deadlines off.
func withDescriptor(file *os.File, use func(fd int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}
