package fsutil

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// temporaries are the files that must not outlive this process.
var temporaries = struct {
	sync.Mutex
	files   map[*os.File]bool
	folders map[*TempDir]bool
}{files: map[*os.File]bool{}, folders: map[*TempDir]bool{}}

// A TempDir is a folder that only this user may enter.
type TempDir struct{ Path string }

// MakeTempDir makes a folder in parent, whose name is prefix and a number. Its Path is absolute.
func MakeTempDir(parent, prefix string) (*TempDir, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	temporaries.Lock()
	defer temporaries.Unlock()
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	folder := &TempDir{path}
	temporaries.folders[folder] = true
	return folder, nil
}

// Remove removes the folder with all that is in it.
func (d *TempDir) Remove() {
	temporaries.Lock()
	defer temporaries.Unlock()
	_ = os.RemoveAll(d.Path)
	delete(temporaries.folders, d)
}

// createTemporary makes a hidden file beside path, and the folders that it needs.
func createTemporary(path string, mode fs.FileMode) (*os.File, error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	temporaries.Lock()
	defer temporaries.Unlock()
	name := filepath.Join(folder, ".mcptape-"+rand.Text()[:10]+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		temporaries.files[file] = true
	}
	return file, err
}

func removeTemporary(file *os.File) {
	temporaries.Lock()
	defer temporaries.Unlock()
	_ = file.Close()
	_ = os.Remove(file.Name()) // it is gone if it was renamed
	delete(temporaries.files, file)
}

// AbandonAll removes each TempDir and the file of each unfinished replacement, for a process that
// is about to exit. After it, whatever would create or remove such a file blocks for ever.
func AbandonAll() {
	temporaries.Lock()
	for file := range temporaries.files {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	for folder := range temporaries.folders {
		_ = os.RemoveAll(folder.Path)
	}
}
