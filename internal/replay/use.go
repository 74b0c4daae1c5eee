package replay

import (
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// An Outcome is how a live request was treated.
type Outcome int

// The outcomes. A request that was Played may also be Missed later, as when its reply to a question differs.
const (
	Played Outcome = iota
	Repeated
	Missed
	Forwarded
	// ForwardedRepeat is a tool call that went to the real server because its recordings were used up.
	ForwardedRepeat
)

// A Use is what one live request made of the tape.
type Use struct {
	Outcome Outcome
	// Request is nil for a message of the server's that could not be sent.
	Request *tape.Call
	// Recorded is the number of the call that answered, or for a miss that of the nearest, or 0.
	Recorded int

	// For a miss:
	Why          string
	Changes      []compare.Change // from the nearest call
	NearestLabel string           // if no call has the request's label
}

func (s *Server) tell(use Use) {
	if s.OnUse != nil {
		s.OnUse(use)
	}
}

// countMiss warns of a miss, unless OnUse takes it.
func (s *Server) countMiss(use Use, warning string) {
	s.misses.Add(1)
	if s.OnUse == nil {
		s.Warnf("%s", warning)
	}
	s.tell(use)
}

// Misses returns how many requests have not been answered from the tape.
func (s *Server) Misses() int { return int(s.misses.Load()) }
