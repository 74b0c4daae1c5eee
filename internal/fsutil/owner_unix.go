//go:build unix

package fsutil

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives file the group and the owner of old, as far as this user may.
func copyOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), -1)
	}
}
