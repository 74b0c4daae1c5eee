package tape

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/mcp"
)

const (
	fileTimeLayout = "20060102T150405.000000Z"
	fileSuffix     = ".jsonl"
	minIDPrefix    = 4
	maxNameInFile  = 150
)

// ErrNotFound means that no tape in the directory has the given name or id.
var ErrNotFound = errors.New("no such tape")

// A Dir is a directory with one file per recording. A file's name holds the
// tape's start, name and id, so finding a tape needs no index.
type Dir string

// DefaultDir returns $MCPTAPE_DIR, or else ~/.mcptape. It ignores the XDG
// variables because clients strip them from a server's environment.
func DefaultDir() (Dir, error) {
	if dir := os.Getenv("MCPTAPE_DIR"); dir != "" {
		return Dir(dir), nil
	}
	home, err := fsutil.Home()
	return Dir(filepath.Join(home, ".mcptape")), err
}

// An Entry is one tape in a Dir.
type Entry struct {
	Path, ID, Name string
	Started        time.Time
}

// NewID returns a random session id.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Create makes the file for a new recording, private to the user. The tape
// counts as Recording until the file is closed.
func (d Dir) Create(name, id string, started time.Time) (*os.File, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	base := fmt.Sprintf("%s-%s-%s%s", started.UTC().Format(fileTimeLayout), nameInFile(name), id, fileSuffix)
	file, err := os.OpenFile(filepath.Join(string(d), base), os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err == nil {
		fsutil.MarkInUse(file)
	}
	return file, err
}

func nameInFile(name string) string {
	for runes := []rune(name); ; runes = runes[:min(len(runes)-1, maxNameInFile)] {
		if escaped := url.QueryEscape(string(runes)); len(escaped) <= maxNameInFile {
			return escaped
		}
	}
}

// Recording reports whether a recorder still has the tape open.
func (e Entry) Recording() bool { return fsutil.InUse(e.Path) }

// List returns the tapes, newest first. A directory that does not exist is empty.
func (d Dir) List() ([]Entry, error) {
	files, err := os.ReadDir(string(d))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, file := range files {
		if !file.Type().IsRegular() || !strings.HasSuffix(file.Name(), fileSuffix) {
			continue
		}
		path := filepath.Join(string(d), file.Name())
		if entry, ok := entryFromName(path); ok {
			entries = append(entries, entry)
		} else if entry, ok := entryFromContent(path); ok {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Started.Compare(a.Started) })
	return entries, nil
}

func entryFromName(path string) (Entry, bool) {
	stamp, rest, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), fileSuffix), "-")
	started, err := time.Parse(fileTimeLayout, stamp)
	cut := strings.LastIndexByte(rest, '-')
	if err != nil || cut < 0 {
		return Entry{}, false
	}
	name, err := url.QueryUnescape(rest[:cut])
	return Entry{Path: path, ID: rest[cut+1:], Name: name, Started: started}, err == nil
}

// entryFromContent describes a tape that someone copied into the directory.
func entryFromContent(path string) (entry Entry, ok bool) {
	peek(path, func(line *Line) bool {
		if ok = line.isTapeLine(); ok {
			entry = Entry{Path: path, ID: line.Session.ID, Name: strings.TrimSuffix(filepath.Base(path), fileSuffix), Started: line.Time}
			if line.Header != nil {
				entry.Name = cmp.Or(line.Header.Name, entry.Name)
			}
		}
		return !ok
	})
	if info, err := os.Stat(path); err == nil && entry.Started.IsZero() {
		entry.Started = info.ModTime()
	}
	return entry, ok
}

// peek shows a tape's lines to more until it returns false.
func peek(path string, more func(*Line) bool) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	for line, err := range NewReader(file, path).Lines() {
		if err != nil || !more(line) {
			return
		}
	}
}

// Find returns the tape that ref stands for: "latest", a name (its newest
// tape), either of those with "~N" (the Nth before that), an id, or a unique
// prefix of an id of four or more characters.
func (d Dir) Find(ref string) (Entry, error) {
	entries, err := d.List()
	if err != nil {
		return Entry{}, err
	}
	name, back := ref, 0
	if cut := strings.LastIndexByte(ref, '~'); cut > 0 {
		if n, err := strconv.Atoi(ref[cut+1:]); err == nil && n >= 0 {
			name, back = ref[:cut], n
		}
	}
	if name != "latest" {
		wanted := nameInFile(name)
		named := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return nameInFile(e.Name) != wanted })
		if len(named) == 0 {
			return findByID(entries, ref)
		}
		entries = named
	}
	newer := 0
	for entry := range mcp.SkipProbes(entries, activityOf) {
		if newer == back {
			return entry, nil
		}
		newer++
	}
	if newer > 0 {
		return Entry{}, fmt.Errorf("%s: %w; %s goes back to %s~%d", ref, ErrNotFound, name, name, newer-1)
	}
	return Entry{}, fmt.Errorf("%s: %w; nothing has been recorded in %s", ref, ErrNotFound, d)
}

func findByID(entries []Entry, prefix string) (Entry, error) {
	var found []Entry
	for _, entry := range entries {
		if entry.ID == prefix {
			return entry, nil
		}
		if len(prefix) >= minIDPrefix && strings.HasPrefix(entry.ID, prefix) {
			found = append(found, entry)
		}
	}
	switch len(found) {
	case 0:
		return Entry{}, fmt.Errorf("%s: %w or file", prefix, ErrNotFound)
	case 1:
		return found[0], nil
	}
	return Entry{}, fmt.Errorf("%s: %d tapes have an id that starts so, such as %s and %s", prefix, len(found), found[0].ID, found[1].ID)
}

// activityOf reads a tape only until it has seen more than a probe.
func activityOf(entry Entry) mcp.Activity {
	var activity mcp.Activity
	peek(entry.Path, func(line *Line) bool {
		for _, m := range line.messages {
			if m.Kind == mcp.Request {
				activity.Note(m.Method)
			}
		}
		return !activity.Worked()
	})
	return activity
}
