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
	files map[*os.File]bool
}{files: map[*os.File]bool{}}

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

// AbandonAll removes the temporary file of each unfinished replacement, for a process that is
// about to exit. After it, whatever would create or remove such a file blocks for ever.
func AbandonAll() {
	temporaries.Lock()
	for file := range temporaries.files {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
