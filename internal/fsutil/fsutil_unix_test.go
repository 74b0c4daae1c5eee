//go:build unix

package fsutil_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/testkit"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	testkit.Must(t, err)
	return info.Mode()
}

func TestWriteFileKeepsModeAndLink(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, fsutil.WriteFile("target", []byte("old"), 0o600))
	testkit.Equal(t, modeOf(t, "target"), 0o600)

	testkit.Must(t, os.Chmod("target", 0o664))
	testkit.Must(t, os.Symlink("target", "link"))
	testkit.Must(t, fsutil.WriteFile("link", []byte("new"), 0o600))
	testkit.Equal(t, contentOf(t, "target"), "new")
	testkit.Equal(t, modeOf(t, "target"), 0o664)
	testkit.Equal(t, modeOf(t, "link").Type(), fs.ModeSymlink)
}

func TestWriteFileWritesIntoAPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	testkit.Must(t, err)
	defer reader.Close()
	testkit.Must(t, fsutil.WriteFile(fmt.Sprint("/dev/fd/", writer.Fd()), []byte("new"), 0o600))
	testkit.Must(t, writer.Close())
	got, err := io.ReadAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, string(got), "new")
}

func TestCwdResolvesLinks(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	link := filepath.Join(t.TempDir(), "link")
	testkit.Must(t, os.Symlink(dir, link))
	t.Chdir(link)
	testkit.Equal(t, fsutil.Cwd(), dir)
}

func TestHome(t *testing.T) {
	current, err := user.Current()
	if err != nil {
		t.Skip("this user has no entry in the user database")
	}
	tests := []struct{ variable, want string }{
		{"/home/dev", "/home/dev"},
		{"", current.HomeDir},
	}
	for _, test := range tests {
		t.Setenv("HOME", test.variable)
		home, err := fsutil.Home()
		testkit.Must(t, err)
		testkit.Equal(t, home, test.want)
	}
}
