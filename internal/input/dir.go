package input

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A Listing is the tape directory as it was at one moment. All of a command's arguments are looked up in one.
type Listing struct {
	Dir tape.Dir
	// Entries has the newest tape first.
	Entries []tape.Entry

	index  *tape.Index
	byFile map[string]tape.Entry // by the file's base name
}

// List lists the tape directory.
func (in *Input) List() (*Listing, error) {
	dir, err := in.Dir()
	if err != nil {
		return nil, err
	}
	entries, err := dir.List()
	if err != nil {
		return nil, err
	}
	l := &Listing{Dir: dir, Entries: entries, index: tape.NewIndex(dir, entries), byFile: map[string]tape.Entry{}}
	for _, entry := range entries {
		l.byFile[filepath.Base(entry.Path)] = entry
	}
	return l, nil
}

// AtPath returns the directory's tape that a path leads to, if there is one.
func (l *Listing) AtPath(path string) (tape.Entry, bool) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return tape.Entry{}, false
	}
	entry, found := l.byFile[filepath.Base(target)]
	if !found || !fsutil.IsSameFile(entry.Path, target) {
		return tape.Entry{}, false
	}
	return entry, true
}

// A Match is what a reference means in the directory.
type Match struct {
	Entries []tape.Entry
	// Skipped, if it is not nil, says that the reference passed empty or cut tapes on its way.
	Skipped error
}

// Find returns the one tape in the directory that a path, name or id means.
func (l *Listing) Find(ref string) (Match, error) {
	if entry, found := l.AtPath(ref); found {
		return Match{Entries: []tape.Entry{entry}}, nil
	}
	match, err := l.findByNameOrID(ref)
	if !errors.Is(err, tape.ErrNotFound) {
		return match, err
	}
	if info, statErr := os.Stat(ref); statErr == nil && !info.IsDir() {
		err = fmt.Errorf("%s: %w in %s; that file is somewhere else, or is not a tape", ref, tape.ErrNotFound, l.Dir)
	}
	return Match{}, l.withHint(err)
}

// FindAll is like Find, but a name means all the tapes that have it, the empty and cut ones too.
func (l *Listing) FindAll(ref string) (Match, error) {
	if named := l.index.Named(ref); named != nil {
		return Match{Entries: named}, nil
	}
	return l.Find(ref)
}

// Among returns those of the directory's tapes that are wanted, each once, newest first.
func (l *Listing) Among(wanted []tape.Entry) []tape.Entry {
	isWanted := map[string]bool{}
	for _, entry := range wanted {
		isWanted[entry.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(l.Entries), func(entry tape.Entry) bool { return !isWanted[entry.Path] })
}

func (l *Listing) findByNameOrID(ref string) (Match, error) {
	entry, skipped, err := l.index.Find(ref)
	if err != nil {
		return Match{}, err
	}
	match := Match{Entries: []tape.Entry{entry}}
	switch len(skipped) {
	case 0:
	case 1:
		match.Skipped = fmt.Errorf("%s is %s; the newer tape %s is empty or cut", ref, entry.ID, skipped[0].ID)
	default:
		match.Skipped = fmt.Errorf("%s is %s; %d newer tapes are empty or cut, such as %s",
			ref, entry.ID, len(skipped), skipped[0].ID)
	}
	return match, nil
}

func (l *Listing) withHint(err error) error {
	return term.Hint(err, "mcptape list shows the tapes in %s", l.Dir)
}
