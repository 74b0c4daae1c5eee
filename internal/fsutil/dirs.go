// Package fsutil replaces and appends to files without losing data, marks files
// as in use, and finds the home and working directories.
package fsutil

import (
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
