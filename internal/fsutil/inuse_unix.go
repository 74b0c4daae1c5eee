//go:build unix

package fsutil

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// MarkInUse makes InUse true until file is closed or this process dies.
func MarkInUse(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_SH) // without locks, a tape merely looks idle
}

// InUse reports whether any process has marked the file at path.
func InUse(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	locked := func() bool {
		return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
	}
	if !locked() {
		return false
	}
	time.Sleep(time.Millisecond) // another InUse holds the lock for an instant too
	return locked()
}
