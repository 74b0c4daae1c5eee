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

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

const (
	// recentTapes is how many of a directory's tapes are shown together, beside those that are running or new.
	recentTapes = 10
	// idleTime is how long a tape that nobody looks at stays open.
	idleTime  = time.Minute
	scanEvery = 250 * time.Millisecond
)

// A library is the tapes that a viewer can show.
type library struct {
	in input.Input
	// dir is watched, unless the tapes were given.
	dir tape.Dir

	mu         sync.Mutex
	feeds      []*feed // newest first
	byKey      map[string]*feed
	version    int
	scanned    time.Time
	hasScanned bool
	readers    sync.WaitGroup
	search     search
	last       *view
}

func newLibrary(in *input.Input, sources []input.Source) *library {
	l := &library{in: *in, byKey: map[string]*feed{}}
	l.in.Idle, l.in.Warn = nil, nil
	var entries []tape.Entry
	if dir, err := in.Dir(); err == nil && sources != nil {
		entries, _ = dir.List() // only for their names
	}
	for i, source := range sources {
		f := &feed{key: strconv.Itoa(i + 1), name: filepath.Base(source.Name), source: source}
		if info, err := os.Stat(source.Path); source.Path == "" {
			f.stream = in.Stdin
		} else if err == nil && !info.Mode().IsRegular() {
			f.stream, f.source.Path = pipeAt(source.Path), ""
		} else if i := slices.IndexFunc(entries, func(entry tape.Entry) bool { return entry.Path == source.Path }); i >= 0 {
			f.name, f.started = entries[i].Name, entries[i].Started
		}
		l.feeds, l.byKey[f.key] = append(l.feeds, f), f
	}
	return l
}

// pipeAt reads a named pipe, which can be read only once.
func pipeAt(path string) io.Reader {
	file, err := os.Open(path)
	if err != nil {
		r, w := io.Pipe()
		_ = w.CloseWithError(err)
		return r
	}
	return file
}

func (l *library) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.version++
}

// load starts to read a feed, unless it is read already. The caller holds the lock.
func (l *library) load(f *feed) {
	if f.used = time.Now(); f.file != nil || f.problem != "" {
		return
	}
	in := l.in
	if f.stream != nil {
		in.Stdin = io.TeeReader(f.stream, &f.copy)
	}
	file, err := in.Open(f.source)
	if l.version++; err != nil {
		f.problem = err.Error()
		return
	}
	f.file, f.reading = file, true
	l.readers.Go(func() {
		before, _ := os.Stat(f.source.Path)
		err := f.read(l.locked)
		l.locked(func() {
			if f.reading, f.state = false, before; err != nil {
				f.problem = err.Error()
			}
		})
	})
}

func (l *library) unload(f *feed) {
	f.file.Close()
	f.file, f.problem, f.rows, f.top, f.calls, f.errors = nil, "", nil, nil, nil, 0
	l.version++
}

// scan notices tapes that are new, changed or gone. The caller holds the lock.
func (l *library) scan() {
	if time.Since(l.scanned) < scanEvery {
		return
	}
	l.scanned = time.Now()
	for _, f := range l.feeds {
		if f.file == nil || f.reading || f.stream != nil {
			continue
		}
		now, err := os.Stat(f.source.Path)
		if changed := err == nil && f.state != nil && (now.Size() != f.state.Size() || !now.ModTime().Equal(f.state.ModTime())); changed || (l.dir != "" && time.Since(f.used) > idleTime) {
			l.unload(f)
		}
	}
	if l.dir != "" {
		l.scanDir()
	}
}

func (l *library) scanDir() {
	entries, _ := l.dir.List() // a directory that cannot be read shows as empty
	present, before := map[*feed]bool{}, len(l.feeds)
	add := func(f *feed) {
		if l.byKey[f.key] == nil {
			l.feeds, l.byKey[f.key] = append(l.feeds, f), f
			f.isRecent = l.hasScanned || f.stream != nil || fsutil.InUse(f.source.Path)
		}
		present[l.byKey[f.key]] = true
	}
	for _, entry := range entries {
		key := entry.ID
		if known := l.byKey[key]; key == "" || strings.Contains(key, "/") || (known != nil && known.source.Path != entry.Path) {
			key = filepath.Base(entry.Path)
		}
		add(&feed{key: key, name: entry.Name, source: input.Source{Name: entry.Path, Path: entry.Path}, started: entry.Started})
	}
	for _, id := range offers(l.dir) {
		if l.byKey[id] == nil {
			if stream := takeOffer(l.dir, id); stream != nil {
				add(&feed{key: id, name: id, source: input.Source{Name: id}, started: time.Now(), stream: stream})
			}
		}
	}
	added := len(l.feeds) > before
	l.hasScanned = true
	l.feeds = slices.DeleteFunc(l.feeds, func(f *feed) bool {
		gone := !present[f] && f.stream == nil && !f.reading
		if gone {
			if delete(l.byKey, f.key); f.file != nil {
				l.unload(f)
			}
		}
		return gone
	})
	if added || len(l.feeds) != before {
		slices.SortStableFunc(l.feeds, func(a, b *feed) int { return b.started.Compare(a.started) })
		l.version++
	}
}

// scope returns the feeds for a tape's key, or for "" those that are shown together. The caller holds the lock.
func (l *library) scope(key string) (feeds []*feed) {
	const mostAtOnce = 100
	for i, f := range l.feeds {
		if f.key == key || (key == "" && (l.dir == "" || i < recentTapes || (f.isRecent && (f.reading || len(feeds) < mostAtOnce)))) {
			l.load(f)
			feeds = append(feeds, f)
		}
	}
	return feeds
}

func (l *library) find(key string) (*row, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tapeKey, place, _ := strings.Cut(key, "/")
	if f := l.byKey[tapeKey]; f != nil {
		l.load(f)
		digits, isLine := strings.CutPrefix(place, "line")
		i, err := strconv.Atoi(digits)
		rows := f.rows
		if !isLine {
			rows, i = f.calls, i-1
		}
		if err == nil && i >= 0 && i < len(rows) {
			return new(*rows[i]), nil
		}
	}
	return nil, errors.New("there is no such call")
}
