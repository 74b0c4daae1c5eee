package viewer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/tape"
)

const (
	// idleTime is how long a tape that nobody looks at stays open.
	idleTime  = time.Minute
	scanEvery = 250 * time.Millisecond
)

// scan notices tapes that are new, changed or gone. The caller holds the lock.
func (l *library) scan() {
	if time.Since(l.scanned) < scanEvery {
		return
	}
	l.scanned = time.Now()
	l.unloadStale()
	if l.dir != "" {
		l.scanDir()
	}
	l.findFlaws()
}

// findFlaws looks once at each file whose recording has ended, to see whether it is empty or cut.
func (l *library) findFlaws() {
	for _, f := range l.feeds {
		entry := tape.Entry{Path: f.source.Path}
		if f.isFlawKnown || f.reading || f.stream != nil || entry.Recording() {
			continue
		}
		f.isFlawKnown = true
		if flaw := report.FlawOf(entry); flaw != f.flaw {
			f.flaw = flaw
			l.version++
		}
	}
}

// unloadStale unloads the files that have changed or are idle. They are read again when they are next shown.
func (l *library) unloadStale() {
	for _, f := range l.feeds {
		if f.file == nil || f.reading || f.stream != nil {
			continue
		}
		isIdle := l.dir != "" && time.Since(f.used) > idleTime
		if isIdle || f.hasChanged() {
			l.unload(f)
		}
	}
}

func (f *feed) hasChanged() bool {
	now, err := os.Stat(f.source.Path)
	if err != nil || f.state == nil {
		return false
	}
	return now.Size() != f.state.Size() || !now.ModTime().Equal(f.state.ModTime())
}

func (l *library) scanDir() {
	before := len(l.feeds)
	present := l.addFiles()
	l.addOffers(present)
	if len(l.feeds) > before {
		slices.SortStableFunc(l.feeds, func(a, b *feed) int { return b.started.Compare(a.started) })
		l.version++
	}
	l.removeAllBut(present)
	l.hasScanned = true
}

// addFiles adds the directory's new tapes, and returns the keys of all its tapes.
func (l *library) addFiles() map[string]bool {
	entries, _ := l.dir.List() // a directory that cannot be read shows as empty
	present := map[string]bool{}
	for _, entry := range entries {
		key := l.keyOf(entry)
		present[key] = true
		if l.byKey[key] != nil {
			continue
		}
		l.add(&feed{
			key:      key,
			name:     entry.Name,
			source:   input.Source{Name: entry.Path, Path: entry.Path},
			started:  entry.Started,
			isRecent: l.hasScanned || fsutil.InUse(entry.Path),
		})
	}
	return present
}

// keyOf returns a tape's id, or its file name if the id cannot be in a row's key or another file has it.
func (l *library) keyOf(entry tape.Entry) string {
	known := l.byKey[entry.ID]
	isTaken := known != nil && known.source.Path != entry.Path
	if entry.ID == "" || strings.Contains(entry.ID, "/") || isTaken {
		return filepath.Base(entry.Path)
	}
	return entry.ID
}

// addOffers adds the new offers, and notes the keys of all offers in present.
func (l *library) addOffers(present map[string]bool) {
	for _, id := range offers(l.dir) {
		present[id] = true
		if l.byKey[id] != nil {
			continue
		}
		stream := takeOffer(l.dir, id)
		if stream == nil {
			continue
		}
		l.add(&feed{
			key:      id,
			name:     id,
			source:   input.Source{Name: id},
			started:  time.Now(),
			stream:   stream,
			isRecent: true,
		})
	}
}

// removeAllBut removes the feeds whose files or offers are gone, once they have been read.
// The page has the only copy of an offered tape, so the newest of those stay.
func (l *library) removeAllBut(present map[string]bool) {
	var kept []*feed
	streams := 0
	for _, f := range l.feeds {
		if f.stream != nil {
			streams++
		}
		isNewStream := f.stream != nil && streams <= maxTapesShown
		if present[f.key] || f.reading || isNewStream {
			kept = append(kept, f)
			continue
		}
		l.version++
		delete(l.byKey, f.key)
		if f.file != nil {
			l.unload(f)
		}
	}
	l.feeds = kept
}
