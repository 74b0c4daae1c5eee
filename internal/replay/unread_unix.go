//go:build unix

package replay

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Unread returns a channel that is closed when out is a pipe or socket whose reader has gone.
// A write would show that too, but the next one may be a long way off.
func Unread(out io.Writer) <-chan struct{} {
	file, ok := out.(*os.File)
	if !ok {
		return nil
	}
	conn, err := file.SyscallConn()
	if err != nil {
		return nil
	}
	var watched [1]unix.PollFd // with no events, so that only errors and hang-ups are reported
	if conn.Control(func(fd uintptr) { watched[0].Fd = int32(fd) }) != nil {
		return nil
	}
	gone := make(chan struct{})
	go func() {
		_, err := unix.Poll(watched[:], -1)
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(watched[:], -1)
		}
		if err == nil && watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			close(gone)
		}
	}()
	return gone
}
