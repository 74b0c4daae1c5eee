package fsutil

import (
	"io/fs"
	"os"
)

// copyOwner does nothing: a new file on Windows gets the permissions of its folder.
func copyOwner(*os.File, fs.FileInfo) {}
