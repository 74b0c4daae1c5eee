package viewer

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

const (
	// newestTapes is how many of a directory's tapes are shown together, beside those that are running or new.
	newestTapes = 10
	// maxTapesShown is the most tapes that are shown together, beside those that are still being read.
	maxTapesShown = 100
)

var errNoSuchCall = errors.New("there is no such call")

// A library is the tapes that a viewer can show.
type library struct {
	in input.Input
	// dir is watched, unless the tapes were given.
	dir tape.Dir

	mu    sync.Mutex
	feeds []*feed // newest first
	byKey map[string]*feed
	// version counts the changes that the page may have to draw.
	version    int
	scanned    time.Time
	hasScanned bool
	readers    sync.WaitGroup
	search     search
	last       *view
}

func newLibrary(in *input.Input, sources []input.Source) *library {
	l := &library{in: *in, byKey: map[string]*feed{}}
	l.in.Idle = nil
	l.in.Warn = nil
	var entries []tape.Entry
	if dir, err := in.Dir(); err == nil && sources != nil {
		entries, _ = dir.List() // only for their names
	}
	for i, source := range sources {
		f := feedOf(source, in.Stdin, entries)
		f.key = strconv.Itoa(i + 1)
		l.add(f)
	}
	return l
}

// feedOf returns the feed for a TAPE argument. If it is one of entries, it gets that entry's name.
func feedOf(source input.Source, stdin io.Reader, entries []tape.Entry) *feed {
	f := &feed{name: filepath.Base(source.Name), source: source}
	if source.Path == "" {
		f.stream = stdin
		return f
	}
	if info, err := os.Stat(source.Path); err == nil && !info.Mode().IsRegular() {
		f.stream = openPipe(source.Path)
		f.source.Path = ""
		return f
	}
	if i := slices.IndexFunc(entries, func(entry tape.Entry) bool { return entry.Path == source.Path }); i >= 0 {
		f.name = entries[i].Name
		f.started = entries[i].Started
	}
	return f
}

// openPipe opens a named pipe, which can be read only once. A failure is returned by the first Read.
func openPipe(path string) io.Reader {
	file, err := os.Open(path)
	if err != nil {
		r, w := io.Pipe()
		_ = w.CloseWithError(err)
		return r
	}
	return file
}

func (l *library) add(f *feed) {
	l.feeds = append(l.feeds, f)
	l.byKey[f.key] = f
}

// update makes a change under the lock.
func (l *library) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.version++
}

// loadAll starts to read the tapes that were given.
func (l *library) loadAll() {
	l.update(func() { l.scope("") })
}

// load starts to read a feed, unless it is loaded already. The caller holds the lock.
func (l *library) load(f *feed) {
	f.used = time.Now()
	if f.file != nil || f.problem != "" {
		return
	}
	in := l.in
	if f.stream != nil {
		in.Stdin = io.TeeReader(f.stream, &f.copy)
	}
	l.version++
	file, err := in.Open(f.source)
	if err != nil {
		f.problem = err.Error()
		return
	}
	f.file = file
	f.reading = true
	l.readers.Go(func() { l.readToEnd(f) })
}

func (l *library) readToEnd(f *feed) {
	before, _ := os.Stat(f.source.Path)
	err := f.read(l.update)
	l.update(func() {
		f.reading = false
		f.state = before
		if err != nil {
			f.problem = err.Error()
		}
	})
}

// unload closes a feed and forgets its rows. The caller holds the lock.
func (l *library) unload(f *feed) {
	f.file.Close()
	f.file = nil
	f.problem = ""
	f.rows = nil
	f.top = nil
	f.calls = nil
	f.errors = 0
	l.version++
}

// scope loads and returns the feed with a key, or for "" those that are shown together. The caller holds the lock.
func (l *library) scope(key string) (feeds []*feed) {
	for i, f := range l.feeds {
		isRecent := f.isRecent && (f.reading || len(feeds) < maxTapesShown)
		isShownByDefault := l.dir == "" || i < newestTapes || isRecent
		if f.key == key || (key == "" && isShownByDefault) {
			l.load(f)
			feeds = append(feeds, f)
		}
	}
	return feeds
}

// find returns a copy of the row with a key, which the caller may use without the lock.
func (l *library) find(key string) (*row, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tapeKey, place, _ := strings.Cut(key, "/")
	f := l.byKey[tapeKey]
	if f == nil {
		return nil, errNoSuchCall
	}
	l.load(f)
	digits, isLine := strings.CutPrefix(place, "line")
	i, err := strconv.Atoi(digits)
	rows := f.rows
	if !isLine {
		rows = f.calls
		i-- // calls are numbered from 1
	}
	if err != nil || i < 0 || i >= len(rows) {
		return nil, errNoSuchCall
	}
	return new(*rows[i]), nil
}
