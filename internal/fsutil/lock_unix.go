//go:build unix

package fsutil

import (
	"errors"
	"os"
	"syscall"
)

const (
	shared    = syscall.LOCK_SH
	exclusive = syscall.LOCK_EX
)

// tryLock reports false if another lock is in the way. On a file system without locks, none is.
func tryLock(file *os.File, kind int) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), kind|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func unlock(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) }
