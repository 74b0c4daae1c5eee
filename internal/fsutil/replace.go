package fsutil

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Replacement is a temporary file that is renamed over its target on Commit,
// so the old content stays readable until the new content is complete.
type Replacement struct {
	file   *os.File
	target string // empty if file is the target itself: a device or pipe
	path   string // as the user wrote it
}

// Replace starts a replacement of path. An existing file keeps its mode, and a
// symbolic link stays one. A new file gets mode, less the umask.
func Replace(path string, mode fs.FileMode) (*Replacement, error) {
	info, statErr := os.Stat(path)
	if statErr == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &Replacement{file: file, path: path}, err
	}
	r := &Replacement{target: path, path: path}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		r.target = resolved
		mode = 0o600 // private until it gets the old file's mode, below
	}
	temporary := filepath.Join(filepath.Dir(r.target), ".mcptape-"+rand.Text()[:10]+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, r.withUserPath(err)
	}
	r.file = file
	if statErr == nil {
		_ = r.file.Chmod(info.Mode().Perm()) // some file systems have no modes
	}
	return r, nil
}

func (r *Replacement) Write(p []byte) (int, error) {
	n, err := r.file.Write(p)
	return n, r.withUserPath(err)
}

// Commit puts the new content in place.
func (r *Replacement) Commit() error {
	if r.target == "" {
		return r.file.Close()
	}
	defer r.Discard()
	if err := r.file.Sync(); err != nil {
		return r.withUserPath(err)
	}
	if err := r.file.Close(); err != nil {
		return r.withUserPath(err)
	}
	return os.Rename(r.file.Name(), r.target)
}

// Discard leaves the old content in place. It does nothing after Commit.
func (r *Replacement) Discard() {
	_ = r.file.Close()
	if r.target != "" {
		_ = os.Remove(r.file.Name())
	}
}

// withUserPath makes an error name the user's file rather than the temporary one.
func (r *Replacement) withUserPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: r.path, Err: pathErr.Err}
	}
	return err
}

// WriteFile replaces path with data, as Replace does.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	r, err := Replace(path, mode)
	if err != nil {
		return err
	}
	defer r.Discard()
	if _, err := r.Write(data); err != nil {
		return err
	}
	return r.Commit()
}
