package fsutil

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

const (
	shared    = 0
	exclusive = windows.LOCKFILE_EXCLUSIVE_LOCK
)

// lockedByte is far past any real content, because a lock on Windows blocks reading.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: 1 << 30} }

// tryLock reports false if another lock is in the way. On a file system without locks, none is.
func tryLock(file *os.File, kind uint32) bool {
	err := windows.LockFileEx(windows.Handle(file.Fd()), kind|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, lockedByte())
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

func unlock(file *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, lockedByte())
}
