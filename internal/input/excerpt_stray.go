package input

import (
	"slices"

	"github.com/mcptape/mcptape/tape"
)

// An excerpt keeps the server's stray output on either side of a kept call, and at its exit.
// Without it, check would take a server's old protocol errors for new ones.

// isStray reports whether a line of the server's holds output that is no message.
func isStray(line *tape.Line, parts []tape.Part) bool {
	isMessage := func(part tape.Part) bool { return part.Role != tape.Malformed }
	if line.From != tape.Server || slices.ContainsFunc(parts, isMessage) {
		return false
	}
	hasBody := line.Text != nil || line.Msg != nil
	return line.HTTP == nil || (hasBody && line.HTTP.Status < 300)
}

func (e *Excerpt) addStray(s *excerptSession, part tape.Part) {
	if s.lastKept {
		e.ready = append(e.ready, part)
	} else {
		s.strays = append(s.strays, part)
	}
}

// endStrays decides on the stray output since the last call, which was not kept.
func (e *Excerpt) endStrays(s *excerptSession, kept bool) {
	if kept {
		e.ready = append(e.ready, s.strays...)
	}
	s.strays = nil
}
