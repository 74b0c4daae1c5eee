package clientconfig

import (
	"os"

	"github.com/mcptape/mcptape/internal/fsutil"
)

// BackupSuffix names the copy of a file as it was before its last change.
const BackupSuffix = ".mcptape.bak"

// A File is a configuration file as it was read.
type File struct {
	Location
	Content []byte
	Servers []Server
}

// Read reads and parses a file. With an error it returns a File that has no servers.
func Read(location Location) (*File, error) {
	f := &File{Location: location}
	content, err := os.ReadFile(f.Path)
	if err != nil {
		return f, err
	}
	f.Content = content
	f.Servers, err = Parse(f.Path, content)
	return f, err
}

// Edit replaces a file with what edit returns for it, and keeps a backup. Another
// Edit of that file waits meanwhile. If edit returns nil, nothing is written.
func Edit(location Location, edit func(*File) ([]byte, error)) error {
	replacement, err := fsutil.Replace(location.Path, 0o600)
	if err != nil {
		return err
	}
	defer replacement.Discard()
	file, err := Read(location)
	if err != nil {
		return err
	}
	edited, err := edit(file)
	if err != nil || edited == nil {
		return err
	}
	// The file may hold keys, so its copy is private whatever its own mode.
	if err := replacement.WriteBackup(location.Path+BackupSuffix, file.Content); err != nil {
		return err
	}
	return replacement.CommitData(edited)
}
