package fsutil

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lockMarker locks a byte far past any real content, because a lock on Windows blocks reading.
func lockMarker(file *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
}

// MarkInUse makes InUse true until file is closed or this process dies.
func MarkInUse(file *os.File) {
	_ = lockMarker(file, 0) // without locks, a tape merely looks idle
}

// InUse reports whether any process has marked the file at path.
func InUse(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	err = lockMarker(file, windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY)
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
