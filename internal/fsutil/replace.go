package fsutil

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
)

const gzipMagic = "\x1f\x8b"

// A Replacement writes a file's new content beside it, and renames that over the file on Commit.
// Until then the old content stays readable, and is locked against recorders and other replacements.
type Replacement struct {
	// LastCheck, if set, is called just before the rename. An error from it keeps the old file.
	LastCheck func() error

	path     string // as the user wrote it
	target   string // path with its links resolved
	mode     fs.FileMode
	isStream bool // a device or pipe, which is written directly
	isPacked bool // with gzip

	old     *os.File    // holds the lock; nil if there is no old file
	oldInfo fs.FileInfo // nil if there is no old file

	file   *os.File
	packer *gzip.Writer
	out    *bufio.Writer
}

// Replace locks path for a replacement, which the caller must discard in the end. If the new
// content depends on the old, call Replace before reading. An existing file keeps its owner,
// mode and compression, and a symbolic link stays one. A new file gets mode, less the umask,
// and is compressed if its name ends in .gz.
func Replace(path string, mode fs.FileMode) (*Replacement, error) {
	if IsStream(path) {
		return &Replacement{path: path, isStream: true}, nil
	}
	r := &Replacement{path: path, target: resolveLinks(path), mode: mode, isPacked: strings.HasSuffix(path, ".gz")}
	if err := r.lockOld(); err != nil {
		return nil, err
	}
	if r.HasOld() && r.oldInfo.Size() > 0 {
		r.isPacked = startsWith(r.old, gzipMagic)
	}
	return r, nil
}

func (r *Replacement) lockOld() error {
	old, err := openLocked(r.path, os.O_RDONLY, 0, lockToReplace)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return r.withUserPath(err) // a file that we may not read could be another user's live tape
	}
	r.old = old
	r.oldInfo, _ = old.Stat()
	return nil
}

func startsWith(file *os.File, prefix string) bool {
	start := make([]byte, len(prefix))
	_, _ = file.ReadAt(start, 0) // a shorter file leaves zeros
	return string(start) == prefix
}

// HasOld reports whether Commit would replace a file, rather than create one.
func (r *Replacement) HasOld() bool { return r.oldInfo != nil }

// ReadOld returns the old content, unpacked.
func (r *Replacement) ReadOld() ([]byte, error) {
	file, err := os.Open(r.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !startsWith(file, gzipMagic) {
		return io.ReadAll(file)
	}
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path, err)
	}
	return io.ReadAll(unpacked)
}

// Start creates the file for the new content. Write and Commit do that too;
// calling it first tells of a path that cannot be written before any work is done.
func (r *Replacement) Start() error {
	if r.file != nil {
		return nil
	}
	file, err := r.create()
	if err != nil {
		return r.withUserPath(err)
	}
	r.file = file
	var out io.Writer = file
	if r.isPacked {
		r.packer = gzip.NewWriter(file)
		out = r.packer
	}
	r.out = bufio.NewWriterSize(out, 64<<10)
	return nil
}

func (r *Replacement) create() (*os.File, error) {
	if r.isStream {
		return os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if r.oldInfo == nil {
		return createTemporary(r.target, r.mode)
	}
	file, err := createTemporary(r.target, 0o600) // private until it has the old file's owner
	if err != nil {
		return nil, err
	}
	copyOwner(file, r.oldInfo)
	_ = file.Chmod(r.oldInfo.Mode().Perm()) // some file systems have no modes
	return file, nil
}

func (r *Replacement) Write(p []byte) (int, error) {
	if err := r.Start(); err != nil {
		return 0, err
	}
	if r.isStream {
		return r.file.Write(p) // its reader may be waiting
	}
	n, err := r.out.Write(p)
	return n, r.withUserPath(err)
}

// Commit puts the new content in place.
func (r *Replacement) Commit() error {
	defer r.Discard()
	if err := r.Start(); err != nil {
		return err
	}
	if r.isStream {
		return r.file.Close()
	}
	if err := r.finishWriting(); err != nil {
		return r.withUserPath(err)
	}
	if r.LastCheck != nil {
		if err := r.LastCheck(); err != nil {
			return err
		}
	}
	return r.putInPlace()
}

// CommitData writes data, and commits.
func (r *Replacement) CommitData(data []byte) error {
	if _, err := r.Write(data); err != nil {
		return err
	}
	return r.Commit()
}

func (r *Replacement) finishWriting() error {
	if err := r.out.Flush(); err != nil {
		return err
	}
	if r.packer != nil {
		if err := r.packer.Close(); err != nil {
			return err
		}
	}
	if err := r.file.Sync(); err != nil {
		return err
	}
	return r.file.Close()
}

func (r *Replacement) putInPlace() error {
	if r.oldInfo == nil {
		// Unlike a rename, a link fails if a recorder has created the file meanwhile.
		if os.Link(r.file.Name(), r.target) == nil {
			return nil
		}
		if err := r.lockOld(); err != nil {
			return err
		}
	}
	if r.oldHasChanged() {
		return fmt.Errorf("%s has just been changed by another program; try again", r.path)
	}
	if runtime.GOOS == "windows" {
		_ = r.old.Close() // there, no file can be renamed over one that is open
	}
	return r.withUserPath(os.Rename(r.file.Name(), r.target))
}

// oldHasChanged notices the programs that take no lock, such as editors.
func (r *Replacement) oldHasChanged() bool {
	now, err := os.Stat(r.path)
	if err != nil || r.oldInfo == nil {
		return false
	}
	return !os.SameFile(now, r.oldInfo) || now.Size() != r.oldInfo.Size() || !now.ModTime().Equal(r.oldInfo.ModTime())
}

// Discard leaves the old content in place, and unlocks it. It does nothing after Commit.
func (r *Replacement) Discard() {
	if r.file != nil && !r.isStream {
		removeTemporary(r.file)
	}
	_ = r.file.Close()
	_ = r.old.Close()
}

// withUserPath makes an error name the user's file rather than the temporary one.
func (r *Replacement) withUserPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: r.path, Err: pathErr.Err}
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: "write", Path: r.path, Err: linkErr.Err}
	}
	return err
}

// WriteBackup writes content to a file that only the old file's owner may read.
func (r *Replacement) WriteBackup(path string, content []byte) error {
	backup, err := Replace(path, 0o600)
	if err != nil {
		return err
	}
	defer backup.Discard()
	if err := backup.Start(); err != nil {
		return err
	}
	if r.HasOld() {
		copyOwner(backup.file, r.oldInfo)
	}
	return backup.CommitData(content)
}

// WriteFile replaces path with data, as Replace does.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	r, err := Replace(path, mode)
	if err != nil {
		return err
	}
	defer r.Discard()
	return r.CommitData(data)
}
