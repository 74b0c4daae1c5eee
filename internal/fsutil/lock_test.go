//go:build unix

package fsutil_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestAFileThatIsBeingRecordedIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tape")
	early, err := fsutil.Replace(path, 0o600)
	testkit.Must(t, err)

	recorder, _, err := fsutil.Append(path, 0o600)
	testkit.Must(t, err)
	defer recorder.Close()
	_, err = recorder.WriteString("recorded\n")
	testkit.Must(t, err)

	_, err = fsutil.Replace(path, 0o600)
	testkit.Equal(t, errors.Is(err, fsutil.ErrBeingRecorded), true)
	err = early.CommitData([]byte("begun before the file was there"))
	testkit.Equal(t, errors.Is(err, fsutil.ErrBeingRecorded), true)
	testkit.Equal(t, contentOf(t, path), "recorded\n")
}

func TestAFileThatIsBeingReplacedIsNotInUse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tape")
	testkit.Must(t, os.WriteFile(path, nil, 0o600))
	replacement, err := fsutil.Replace(path, 0o600)
	testkit.Must(t, err)
	defer replacement.Discard()
	testkit.Equal(t, fsutil.InUse(path), false)
}

func TestWritersAndRecordersAtOnceLoseNothing(t *testing.T) {
	const each = 10
	path := filepath.Join(t.TempDir(), "tape")
	testkit.Must(t, os.WriteFile(path, nil, 0o600))
	var group errgroup.Group
	for range each {
		group.Go(func() error { return retryWhileLocked(addByReplacing, path, "replaced\n") })
		group.Go(func() error { return retryWhileLocked(addByAppending, path, "appended\n") })
	}
	testkit.Must(t, group.Wait())
	testkit.Equal(t, strings.Count(contentOf(t, path), "replaced\n"), each)
	testkit.Equal(t, strings.Count(contentOf(t, path), "appended\n"), each)
}

// retryWhileLocked is for a slow disk, where the wait for the lock can run out.
func retryWhileLocked(add func(path, line string) error, path, line string) error {
	for {
		err := add(path, line)
		isLocked := errors.Is(err, fsutil.ErrBeingRecorded) || errors.Is(err, fsutil.ErrBeingReplaced)
		if !isLocked {
			return err
		}
	}
}

func addByReplacing(path, line string) error {
	replacement, err := fsutil.Replace(path, 0o600)
	if err != nil {
		return err
	}
	defer replacement.Discard()
	content, err := replacement.ReadOld()
	if err != nil {
		return err
	}
	return replacement.CommitData(append(content, line...))
}

func addByAppending(path, line string) error {
	file, _, err := fsutil.Append(path, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}
