package clientconfig

import (
	"bytes"
	"fmt"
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

// Save backs the file up and replaces it, unless the client has changed it meanwhile.
func (f *File) Save(edited []byte) error {
	// The file may hold keys, so its copy is private whatever its own mode.
	if err := fsutil.WriteFile(f.Path+BackupSuffix, f.Content, 0o600); err != nil {
		return err
	}
	current, err := os.ReadFile(f.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, f.Content) {
		return fmt.Errorf("%s has just been changed by another program; try again", f.Path)
	}
	return fsutil.WriteFile(f.Path, edited, 0o600)
}
