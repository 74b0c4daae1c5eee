package fsutil

import (
	"errors"
	"fmt"
	"os"
	"time"
)

// Recorders share the lock on a file that they append to. Whoever replaces a file has the lock alone.
const (
	// replaceWait is how long a recorder or a second replacement waits for a replacement to end.
	replaceWait = 10 * time.Second
	// recorderWait is how long a shared lock must last to be a recorder's: looking at a lock shares it for an instant.
	recorderWait = 300 * time.Millisecond
	lockPoll     = 5 * time.Millisecond
)

// The reasons why a file cannot be locked. Their text follows the file's name.
var (
	ErrBeingRecorded = errors.New("is still being recorded")
	ErrBeingReplaced = errors.New("is being rewritten by another mcptape")
)

// InUse reports whether a recorder has the file at path open.
func InUse(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if !errors.Is(lockToReplace(file), ErrBeingRecorded) {
		return false
	}
	time.Sleep(time.Millisecond) // another InUse holds the lock for an instant too
	return errors.Is(lockToReplace(file), ErrBeingRecorded)
}

// MarkInUse makes InUse true of a new file, until it is closed or this process dies.
func MarkInUse(file *os.File) {
	deadline := time.Now().Add(replaceWait)
	for lockToAppend(file) != nil && time.Now().Before(deadline) {
		time.Sleep(lockPoll)
	}
}

func lockToAppend(file *os.File) error {
	if !tryLock(file, shared) {
		return ErrBeingReplaced
	}
	return nil
}

func lockToReplace(file *os.File) error {
	if tryLock(file, exclusive) {
		return nil
	}
	if !tryLock(file, shared) {
		return ErrBeingReplaced
	}
	unlock(file)
	return ErrBeingRecorded
}

// openLocked opens the file at path and locks it. If that file is replaced meanwhile, it locks the new one.
func openLocked(path string, flags int, mode os.FileMode, lock func(*os.File) error) (*os.File, error) {
	started := time.Now()
	recordedSince := started
	for {
		file, err := os.OpenFile(path, flags, mode)
		if err != nil {
			return nil, err
		}
		err = lock(file)
		if err == nil && isStillAt(path, file) {
			return file, nil
		}
		_ = file.Close()

		if !errors.Is(err, ErrBeingRecorded) {
			recordedSince = time.Now()
		}
		hasWaitedEnough := time.Since(recordedSince) > recorderWait || time.Since(started) > replaceWait
		if err != nil && hasWaitedEnough {
			return nil, fmt.Errorf("%s %w", path, err)
		}
		time.Sleep(lockPoll)
	}
}

func isStillAt(path string, file *os.File) bool {
	opened, err := file.Stat()
	if err != nil || !opened.Mode().IsRegular() {
		return true // only a regular file is ever replaced
	}
	current, err := os.Stat(path)
	return err == nil && os.SameFile(opened, current)
}
