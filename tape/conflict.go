package tape

import (
	"bytes"
	"errors"
	"fmt"
)

// ErrConflict means that the input has the markers of a merge conflict. A Reader reports only the first.
var ErrConflict = errors.New("unresolved merge conflict")

// markerSize is the length of git's conflict markers, unless a repository asks for longer ones.
const markerSize = 7

// isConflictMarker reports whether text is one of the lines that git puts around and between the sides of a conflict.
func (r *Reader) isConflictMarker(text []byte) bool {
	marker, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte(" "))
	if len(marker) < markerSize || bytes.Count(marker, marker[:1]) != len(marker) {
		return false
	}
	switch marker[0] {
	case '<', '|', '>':
		return true
	case '=':
		// Markdown underlines a title in the same way.
		return r.hasConflict || (r.started && len(marker) == markerSize)
	}
	return false
}

// reportConflict reports a marker, if it is the first.
func (r *Reader) reportConflict(marker *Line) error {
	if r.hasConflict {
		return nil
	}
	r.hasConflict = true
	const cure = "keep one side and delete the markers"
	if r.Strict {
		return r.errorAt(marker, fmt.Errorf("%w: %s", ErrConflict, cure))
	}
	r.warn(r.errorAt(marker, fmt.Errorf("%w, so both sides are read: %s", ErrConflict, cure)))
	return nil
}
