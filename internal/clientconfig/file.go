package clientconfig

import (
	"bytes"
	"cmp"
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

// Read reads and parses a file.
func Read(location Location) (f *File, err error) {
	f = &File{Location: location}
	if f.Content, err = os.ReadFile(f.Path); err == nil {
		f.Servers, err = Parse(f.Path, f.Content)
	}
	return f, err
}

// Save backs the file up and replaces it, unless the client has changed it meanwhile.
func (f *File) Save(edited []byte) error {
	// The file may hold keys, so its copy is private whatever its own mode.
	if err := fsutil.WriteFile(f.Path+BackupSuffix, f.Content, 0o600); err != nil {
		return err
	}
	if now, err := os.ReadFile(f.Path); err != nil || !bytes.Equal(now, f.Content) {
		return cmp.Or(err, fmt.Errorf("%s has just been changed by another program; try again", f.Path))
	}
	return fsutil.WriteFile(f.Path, edited, 0o600)
}
