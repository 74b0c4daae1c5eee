package fsutil_test

import (
	"compress/gzip"
	"errors"
	"io"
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
	notAFolder := filepath.Join(t.TempDir(), "file")
	testkit.Must(t, os.WriteFile(notAFolder, nil, 0o600))
	path := filepath.Join(notAFolder, "a")

	err := fsutil.WriteFile(path, nil, 0o600)
	testkit.Equal(t, strings.HasPrefix(err.Error(), "write "+path+": "), true)

	_, _, err = fsutil.Append(path, 0o600)
	testkit.Equal(t, strings.Contains(err.Error(), notAFolder), true)
}

func TestMissingFoldersAreCreated(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, fsutil.WriteFile("a/b/replaced", []byte("new"), 0o600))
	testkit.Equal(t, contentOf(t, "a/b/replaced"), "new")

	file, _, err := fsutil.Append("c/d/appended", 0o600)
	testkit.Must(t, err)
	testkit.Must(t, file.Close())
	testkit.Equal(t, contentOf(t, "c/d/appended"), "")
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, text)
	testkit.Must(t, errors.Join(err, packer.Close()))
	return packed.String()
}

func TestCompressionIsKept(t *testing.T) {
	tests := []struct{ name, path, before, want string }{
		{"a packed file stays packed, whatever its name", "a.jsonl", gzipped(t, "old"), gzipped(t, "new")},
		{"a plain file stays plain, whatever its name", "a.gz", "old", "new"},
		{"a new file goes by its name", "a.gz", "", gzipped(t, "new")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), test.path)
			if test.before != "" {
				testkit.Must(t, os.WriteFile(path, []byte(test.before), 0o600))
			}
			testkit.Must(t, fsutil.WriteFile(path, []byte("new"), 0o600))
			testkit.Equal(t, contentOf(t, path), test.want)

			replacement, err := fsutil.Replace(path, 0o600)
			testkit.Must(t, err)
			defer replacement.Discard()
			content, err := replacement.ReadOld()
			testkit.Must(t, err)
			testkit.Equal(t, string(content), "new")
		})
	}
}

func TestAFailedLastCheckKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	testkit.Must(t, os.WriteFile(path, []byte("old"), 0o600))
	replacement, err := fsutil.Replace(path, 0o600)
	testkit.Must(t, err)
	refusal := errors.New("interrupted")
	replacement.LastCheck = func() error { return refusal }

	testkit.Equal(t, errors.Is(replacement.CommitData([]byte("new")), refusal), true)
	testkit.Equal(t, contentOf(t, path), "old")
}

func TestAppendRefusesAFileThatLinesWouldDamage(t *testing.T) {
	for _, content := range []string{gzipped(t, "old\n"), "\xff\xfeo\x00\n\x00", "\xfe\xff\x00o\x00\n"} {
		path := filepath.Join(t.TempDir(), "a")
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
		_, _, err := fsutil.Append(path, 0o600)
		testkit.Equal(t, errors.Is(err, fsutil.ErrNotPlain), true)
		testkit.Equal(t, contentOf(t, path), content)
	}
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
