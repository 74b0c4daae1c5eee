package tape

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/rawjson"
)

const (
	fileTimeLayout = "20060102T150405.000000Z"
	fileSuffix     = ".jsonl"
	maxNameInFile  = 150
)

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

// nameInFile escapes name for use in a file name, and shortens it by whole characters to fit.
func nameInFile(name string) string {
	runes := []rune(name)
	runes = runes[:min(len(runes), maxNameInFile)]
	for {
		escaped := url.QueryEscape(string(runes))
		if len(escaped) <= maxNameInFile {
			return escaped
		}
		runes = runes[:len(runes)-1]
	}
}

// Recording reports whether a recorder still has the tape open.
func (e Entry) Recording() bool { return fsutil.InUse(e.Path) }

// Empty reports whether the recording has ended without writing anything, as on a full disk.
func (e Entry) Empty() bool {
	if e.Recording() {
		return false
	}
	info, err := os.Stat(e.Path)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// Cut reports whether the recording has ended in the middle of a line, as when the
// disk filled up. The tape of a recorder that was killed between two lines is not cut.
func (e Entry) Cut() bool {
	if !lacksFinalNewline(e.Path) || e.Recording() {
		return false
	}
	// A tape that was copied in may be whole without that newline, and only a reader can tell.
	isTorn := false
	peek(e.Path, func(line *Line) bool {
		endsInZeros := bytes.HasSuffix(line.Raw, []byte{0}) // a power cut leaves these
		isTorn = errors.Is(line.Damage, rawjson.ErrTruncated) || endsInZeros
		return true
	})
	return isTorn
}

func lacksFinalNewline(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if _, err := file.Seek(-1, io.SeekEnd); err != nil {
		return false
	}
	var last [1]byte
	_, err = file.Read(last[:])
	return err == nil && last[0] != '\n'
}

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
	slices.SortStableFunc(entries, byNewestStart)
	return entries, nil
}

func byNewestStart(a, b Entry) int { return b.Started.Compare(a.Started) }

func entryFromName(path string) (Entry, bool) {
	stamp, rest, _ := strings.Cut(baseName(path), "-")
	started, err := time.Parse(fileTimeLayout, stamp)
	cut := strings.LastIndexByte(rest, '-')
	if err != nil || cut < 0 {
		return Entry{}, false
	}
	name, err := url.QueryUnescape(rest[:cut])
	return Entry{Path: path, ID: rest[cut+1:], Name: name, Started: started}, err == nil
}

// entryFromContent describes a tape that someone copied into the directory.
func entryFromContent(path string) (Entry, bool) {
	var first *Line
	peek(path, func(line *Line) bool {
		if line.Session != nil && line.isTapeLine() {
			first = line
		}
		return first == nil
	})
	if first == nil {
		return Entry{}, false
	}
	entry := Entry{Path: path, ID: first.Session.ID, Name: baseName(path), Started: first.Time}
	if first.Header != nil {
		entry.Name = cmp.Or(first.Header.Name, entry.Name)
	}
	if info, err := os.Stat(path); err == nil && entry.Started.IsZero() {
		entry.Started = info.ModTime()
	}
	return entry, true
}

func baseName(path string) string { return strings.TrimSuffix(filepath.Base(path), fileSuffix) }

// peek shows a tape's lines to more until it returns false.
func peek(path string, more func(*Line) bool) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	reader := NewReader(file, path)
	reader.KeepText = true // the first few bytes of a header look like any text
	for line, err := range reader.Lines() {
		if err != nil || !more(line) {
			return
		}
	}
}
