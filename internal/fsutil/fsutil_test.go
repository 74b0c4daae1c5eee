package fsutil_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/testkit"
)

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(content)
}

func TestReplace(t *testing.T) {
	tests := []struct {
		name   string
		commit bool
		want   string
	}{
		{"committed", true, "new"},
		{"discarded", false, "old"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "a")
			testkit.Must(t, fsutil.WriteFile(path, []byte("old"), 0o600))

			replacement, err := fsutil.Replace(path, 0o600)
			testkit.Must(t, err)
			_, err = io.WriteString(replacement, "new")
			testkit.Must(t, err)
			testkit.Equal(t, contentOf(t, path), "old")
			if test.commit {
				testkit.Must(t, replacement.Commit())
			}
			replacement.Discard()

			testkit.Equal(t, contentOf(t, path), test.want)
			files, err := os.ReadDir(dir)
			testkit.Must(t, err)
			testkit.Equal(t, len(files), 1)
		})
	}
}

func TestErrorsNameTheUsersFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "a")
	err := fsutil.WriteFile(path, nil, 0o600)
	testkit.Equal(t, errors.Is(err, fs.ErrNotExist), true)
	testkit.Equal(t, strings.HasPrefix(err.Error(), "write "+path+": "), true)

	_, _, err = fsutil.Append(path, 0o600)
	testkit.Equal(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestAppend(t *testing.T) {
	tests := []struct {
		name, before string
		hadContent   bool
		want         string
	}{
		{"a new file", "", false, "b\n"},
		{"whole lines", "a\n", true, "a\nb\n"},
		{"an unfinished line", "a", true, "a\nb\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "a")
			if test.before != "" {
				testkit.Must(t, os.WriteFile(path, []byte(test.before), 0o600))
			}
			testkit.Equal(t, fsutil.InUse(path), false)

			file, hadContent, err := fsutil.Append(path, 0o600)
			testkit.Must(t, err)
			testkit.Equal(t, hadContent, test.hadContent)
			testkit.Equal(t, fsutil.InUse(path), true)
			_, err = file.WriteString("b\n")
			testkit.Must(t, errors.Join(err, file.Close()))

			testkit.Equal(t, fsutil.InUse(path), false)
			testkit.Equal(t, contentOf(t, path), test.want)
		})
	}
}
