package replay

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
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

// attempts counts the requests for some equal recordings that a fault answered.
type attempts struct {
	equals []group
	count  int
}

func (h *history) attempt(equals []group) {
	id := groupID{&equals[0][0], len(equals[0])}
	if h.attempts[id] == nil {
		h.attempts[id] = &attempts{equals: equals}
	}
	h.attempts[id].count++
}

// Unused returns the numbers of the recorded tool calls that were not made, for a server with SharedPlace.
// A request that a fault answered counts as made.
func (s *Server) Unused() ([]int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasAttempted := map[*entry]bool{}
	for _, a := range s.place.attempts {
		left := slices.DeleteFunc(slices.Concat(a.equals...), s.place.isPlayed)
		slices.SortFunc(left, byRecordedOrder)
		for _, e := range left[:min(a.count, len(left))] {
			wasAttempted[e] = true
		}
	}
	var unused []int
	for _, e := range s.entries {
		if e.method != mcp.CallTool || s.place.isPlayed(e) || wasAttempted[e] {
			continue
		}
		call, err := e.call.Load()
		if err != nil {
			return nil, err
		}
		unused = append(unused, call.N)
	}
	slices.Sort(unused)
	return unused, nil
}
