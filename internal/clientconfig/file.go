package clientconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/term"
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

// PrintDiff writes the lines that would change. Hide redacts each.
func (f *File) PrintDiff(out term.Screen, edited []byte, hide func(string) string) {
	old, fresh := strings.Split(string(f.Content), "\n"), strings.Split(string(edited), "\n")
	show := func(color term.Color, mark, line string) {
		out.Line("%s", out.Paint(color, mark+term.SafeLines(hide(strings.TrimSuffix(line, "\r")))))
	}
	out.Line("--- %[1]s\n+++ %[1]s", term.Safe(f.Path))
	number, inChange := 1, false
	for _, p := range compare.Align(old, fresh) {
		changed := p.A == compare.None || p.B == compare.None
		if changed && !inChange {
			out.Line("%s", out.Paint(term.Cyan, fmt.Sprintf("@@ line %d @@", number)))
		}
		if inChange = changed; p.A == compare.None {
			show(term.Green, "+", fresh[p.B])
			continue
		}
		if number++; p.B == compare.None {
			show(term.Red, "-", old[p.A])
		}
	}
}
