// Package fsutil has the file operations that must lose nothing.
package fsutil

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
)

// Home returns the user's home directory, also when a client has stripped $HOME.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	if err == nil {
		return home, nil
	}
	if current, lookupErr := user.Current(); lookupErr == nil && current.HomeDir != "" {
		return current.HomeDir, nil
	}
	return "", err
}

// Cwd returns the working directory as servers report it, with links resolved.
func Cwd() string {
	cwd, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(cwd); err == nil {
		return resolved
	}
	return cwd
}

// A Replacement is written beside a file and takes its place on Commit, so the
// old content stays whole, and readable, until the new content is.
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
		r.target, mode = resolved, 0o600
	}
	var err error
	temporary := filepath.Join(filepath.Dir(r.target), ".mcptape-"+rand.Text()[:10]+".tmp")
	if r.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, r.blame(err)
	}
	if statErr == nil {
		_ = r.file.Chmod(info.Mode().Perm()) // some file systems have no modes
	}
	return r, nil
}

func (r *Replacement) Write(p []byte) (int, error) {
	n, err := r.file.Write(p)
	return n, r.blame(err)
}

// Commit puts the new content in place.
func (r *Replacement) Commit() error {
	if r.target == "" {
		return r.file.Close()
	}
	defer r.Discard()
	if err := r.file.Sync(); err != nil {
		return r.blame(err)
	}
	if err := r.file.Close(); err != nil {
		return r.blame(err)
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

// blame makes an error name the user's file rather than the temporary one.
func (r *Replacement) blame(err error) error {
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

// Append opens path for appending whole lines, and marks it in use. A last line
// that was left torn is ended first.
func Append(path string, mode fs.FileMode) (file *os.File, hadContent bool, err error) {
	if file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, mode); err != nil {
		return nil, false, err
	}
	MarkInUse(file)
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return file, false, nil
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		_, _ = file.WriteString("\n") // a failure shows at the next write
	}
	return file, true, nil
}
