//go:build unix

package fsutil_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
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

func TestWriteFileFollowsALinkToANewFile(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.Mkdir("folder", 0o700))
	testkit.Must(t, os.Symlink("target", "folder/next"))
	testkit.Must(t, os.Symlink("next", "folder/link"))
	testkit.Must(t, fsutil.WriteFile("folder/link", []byte("new"), 0o600))
	testkit.Equal(t, contentOf(t, "folder/target"), "new")
	testkit.Equal(t, modeOf(t, "folder/link").Type(), fs.ModeSymlink)
}

func TestAFileThatCannotBeOpenedIsNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.Symlink("loop", "loop")) // unlike a mode, this stops root too
	err := fsutil.WriteFile("loop", []byte("new"), 0o600)
	testkit.Equal(t, fmt.Sprint(err), "write loop: too many levels of symbolic links")
	testkit.Equal(t, modeOf(t, "loop").Type(), fs.ModeSymlink)
}

func TestAFailedRenameNamesTheUsersFile(t *testing.T) {
	t.Chdir(t.TempDir())
	err := fsutil.WriteFile("folder/", []byte("new"), 0o600)
	testkit.Equal(t, strings.HasPrefix(fmt.Sprint(err), "write folder/: "), true)
}

func TestAFileAndItsBackupKeepTheOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.WriteFile("config", []byte("old"), 0o644))
	testkit.Must(t, os.Chmod("config", 0o644)) // whatever the umask is
	if os.Chown("config", 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	replacement, err := fsutil.Replace("config", 0o600)
	testkit.Must(t, err)
	testkit.Must(t, replacement.WriteBackup("backup", []byte("old")))
	testkit.Must(t, replacement.CommitData([]byte("new")))

	for path, want := range map[string]string{"config": "1234:5678 -rw-r--r--", "backup": "1234:5678 -rw-------"} {
		info, err := os.Stat(path)
		testkit.Must(t, err)
		stat := info.Sys().(*syscall.Stat_t)
		testkit.Equal(t, fmt.Sprintf("%d:%d %s", stat.Uid, stat.Gid, info.Mode()), want)
	}
}

func TestWriteFileAddsToAFileThatTheShellOpened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	testkit.Must(t, os.WriteFile(path, []byte("old\n"), 0o600))
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(t, err)
	defer log.Close()
	testkit.Must(t, fsutil.WriteFile(fmt.Sprint("/dev/fd/", log.Fd()), []byte("new\n"), 0o600))
	testkit.Equal(t, contentOf(t, path), "old\nnew\n")

	if runtime.GOOS == "linux" {
		testkit.Must(t, fsutil.WriteFile(fmt.Sprint("/proc/self/fd/", log.Fd()), []byte("more\n"), 0o600))
		testkit.Equal(t, contentOf(t, path), "old\nnew\nmore\n")
	}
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
