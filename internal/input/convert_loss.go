package input

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// maxLossWarnings keeps a recording with countless unknown names from flooding stderr.
const maxLossWarnings = 10

// losses warns of what a recording has that its tape will lack, once for each kind.
type losses struct {
	file string
	warn func(error) // may be nil
	told map[string]bool
}

func (l *losses) warnOnce(format string, args ...any) {
	if l.warn == nil || len(l.told) > maxLossWarnings {
		return
	}
	message := fmt.Sprintf(format, args...)
	if l.told[message] {
		return
	}
	l.told[message] = true
	if len(l.told) > maxLossWarnings {
		message = "other things are not carried over either"
	}
	l.warn(&tape.Error{File: l.file, Err: errors.New(message)})
}

// unknownLine warns of a line whose kind is unknown. The first of keys that it has names the kind.
func (l *losses) unknownLine(tool string, line []byte, keys ...string) {
	for _, key := range keys {
		if kind := rawjson.GetString(line, key); kind != "" {
			l.warnOnce("%s's lines with the %s %q are not carried over", tool, key, term.Clip(kind, 40))
			return
		}
	}
	l.warnOnce("%s's lines of an unknown kind are not carried over", tool)
}

// unknownFields warns of each member of object that is not known.
func (l *losses) unknownFields(tool string, object []byte, known []string) {
	for key := range rawjson.Members(object) {
		if !slices.Contains(known, key) {
			l.warnOnce("%s's field %q is not carried over", tool, term.Clip(key, 40))
		}
	}
}

// newerFormat warns if version is later than the latest that the converter knows.
func (l *losses) newerFormat(tool string, version []byte, latest int) {
	if n, _ := rawjson.Int(version); n > latest {
		l.warnOnce("%s's format %d is read as format %d, so what is new in it is not carried over", tool, n, latest)
	}
}
