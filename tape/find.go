package tape

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
)

const minIDPrefix = 4

// ErrNotFound means that no tape in the directory has the given name or id.
var ErrNotFound = errors.New("no such tape")

// Find returns the tape that ref refers to: "latest", a name (its newest
// tape), either of those with "~N" (the Nth before that), an id, or a unique
// prefix of an id of four or more characters. Only an id finds a tape that is
// Empty or Cut. Find lists the directory, so use an Index for many references.
func (d Dir) Find(ref string) (Entry, error) {
	entries, err := d.List()
	if err != nil {
		return Entry{}, err
	}
	found, _, err := NewIndex(d, entries).Find(ref)
	return found, err
}

// An Index finds tapes in one listing of a directory. It is not safe for concurrent use.
type Index struct {
	dir    Dir
	all    *series
	byName map[string]*series // by the name as it is in a file name
	byID   []Entry            // sorted by id
}

// NewIndex returns an index of the entries that dir.List returned.
func NewIndex(dir Dir, entries []Entry) *Index {
	x := &Index{
		dir:    dir,
		all:    &series{entries: slices.Clone(entries)},
		byName: map[string]*series{},
		byID:   slices.Clone(entries),
	}
	slices.SortStableFunc(x.byID, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	for _, entry := range entries {
		name := nameInFile(entry.Name)
		if x.byName[name] == nil {
			x.byName[name] = &series{}
		}
		x.byName[name].entries = append(x.byName[name].entries, entry)
	}
	return x
}

// Named returns all the tapes with a name, newest first.
func (x *Index) Named(name string) []Entry {
	if named := x.byName[nameInFile(name)]; named != nil {
		return slices.Clone(named.entries)
	}
	return nil
}

// Find is like Dir.Find. It also returns the newer tapes that it skipped because they are Empty or Cut.
func (x *Index) Find(ref string) (found Entry, skipped []Entry, err error) {
	name, back := splitRef(ref)
	tapes := x.all
	if name != "latest" {
		tapes = x.byName[nameInFile(name)]
	}
	if tapes == nil {
		found, err = x.findByID(ref)
		return found, nil, err
	}
	counted := tapes.countBack(back)
	var reason string
	switch {
	case back < len(counted):
		return counted[back].Entry, slices.Clip(counted[back].skipped), nil
	case len(counted) > 0:
		reason = fmt.Sprintf("%s goes back to %s~%d", name, name, len(counted)-1)
	case len(tapes.skipped) > 0:
		reason = "there are only empty or cut ones, such as " + tapes.skipped[0].ID
	default:
		reason = fmt.Sprintf("nothing has been recorded in %s", x.dir)
	}
	return Entry{}, nil, fmt.Errorf("%s: %w; %s", ref, ErrNotFound, reason)
}

// splitRef splits "fs~2" into "fs" and 2. Any other ref is a name, with 0.
func splitRef(ref string) (name string, back int) {
	cut := strings.LastIndexByte(ref, '~')
	if cut <= 0 {
		return ref, 0
	}
	back, err := strconv.Atoi(ref[cut+1:])
	if err != nil || back < 0 {
		return ref, 0
	}
	return ref[:cut], back
}

func (x *Index) findByID(prefix string) (Entry, error) {
	compare := func(entry Entry, id string) int { return strings.Compare(entry.ID, id) }
	start, isWholeID := slices.BinarySearchFunc(x.byID, prefix, compare)
	if isWholeID {
		return x.byID[start], nil
	}
	end := start
	for end < len(x.byID) && len(prefix) >= minIDPrefix && strings.HasPrefix(x.byID[end].ID, prefix) {
		end++
	}
	switch end - start {
	case 0:
		return Entry{}, fmt.Errorf("%s: %w or file", prefix, ErrNotFound)
	case 1:
		return x.byID[start], nil
	}
	found := slices.SortedStableFunc(slices.Values(x.byID[start:end]), byNewestStart)
	return Entry{}, fmt.Errorf("%s: %d tapes have an id that starts so, such as %s and %s",
		prefix, len(found), found[0].ID, found[1].ID)
}

// A series is the tapes that "latest" or a name counts back through. Each is read at most once, when it is reached.
type series struct {
	entries []Entry // newest first
	reached int

	// Each tape that has been reached is in one of these.
	counted, probes []candidate
	skipped         []Entry
}

// A candidate is a tape that a reference may mean, with the empty and cut tapes that are newer.
type candidate struct {
	Entry
	skipped []Entry
}

// countBack returns the tapes that count, as far as the one at index back.
// Those that hold only a probe count if no others do.
func (s *series) countBack(back int) []candidate {
	for len(s.counted) <= back && s.reached < len(s.entries) {
		entry := s.entries[s.reached]
		s.reached++
		switch {
		case entry.Empty() || entry.Cut():
			s.skipped = append(s.skipped, entry)
		case holdsOnlyProbe(entry):
			s.probes = append(s.probes, candidate{entry, s.skipped})
		default:
			s.counted = append(s.counted, candidate{entry, s.skipped})
		}
	}
	if len(s.counted) == 0 {
		return s.probes
	}
	return s.counted
}

// holdsOnlyProbe reads a tape only until it has seen more than a probe.
func holdsOnlyProbe(entry Entry) bool {
	var activity mcp.Activity
	peek(entry.Path, func(line *Line) bool {
		for _, m := range line.messages {
			if m.Kind == mcp.Request {
				activity.Note(m.Method)
			}
		}
		return !activity.Worked()
	})
	return activity != (mcp.Activity{}) && !activity.Worked()
}
