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
// prefix of an id of four or more characters.
func (d Dir) Find(ref string) (Entry, error) {
	entries, err := d.List()
	if err != nil {
		return Entry{}, err
	}
	name, back := splitRef(ref)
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
	return Entry{}, fmt.Errorf("%s: %d tapes have an id that starts so, such as %s and %s",
		prefix, len(found), found[0].ID, found[1].ID)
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
