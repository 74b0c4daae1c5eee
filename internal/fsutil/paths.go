package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IsStream reports whether path is a device or pipe. /dev/stdout is one even if the shell has sent it to a file.
func IsStream(path string) bool {
	isDescriptor := strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
	if isDescriptor || path == "/dev/stdout" || path == "/dev/stderr" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// resolveLinks returns the file that path leads to, even if that file does not exist yet.
func resolveLinks(path string) string {
	const mostLinks = 40 // a longer chain cannot be opened either
	for range mostLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		destination, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(destination) {
			destination = filepath.Join(resolveLinks(filepath.Dir(path)), destination)
		}
		path = destination
	}
	return path
}

// Exists is false only if path is known to lead nowhere.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// IsSameFile reports whether two paths lead to one file that exists.
func IsSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
