package replay

import (
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// A place is what all the clients of a server with SharedPlace have used of the tape. The server's lock guards it.
type place struct {
	*history
	// skipped has the recordings that count as played only so that a later one answers.
	skipped map[*entry]bool
	// These are by the first recording of a request.
	lastPlayed map[*entry]*entry
	attempts   map[*entry]*attempts
}

// attempts counts the requests for some equal recordings that a fault answered.
type attempts struct {
	equals []group
	count  int
}

func newPlace() *place {
	return &place{
		history:    newHistory(),
		skipped:    map[*entry]bool{},
		lastPlayed: map[*entry]*entry{},
		attempts:   map[*entry]*attempts{},
	}
}

// Advice says whether the next recording of a tool call fits where its client is.
type Advice int

// The kinds of advice. A preference is followed only if there is such a recording.
const (
	Take Advice = iota
	PreferLater
	PreferRepeat
)

// chooseShared is choose under SharedPlace. The sessions are parts of one run, so none is preferred.
func (c *Client) chooseShared(equals []group, r request) match {
	p := c.server.place
	first := equals[0][0]
	best := c.next(equals, r)
	advice := c.adviceOn(best)
	for advice == PreferLater {
		p.markPlayed(best.entry)
		later := c.next(equals, r)
		if later.isPlayed {
			break
		}
		p.skipped[best.entry] = true
		best = later
		advice = c.adviceOn(best)
	}
	if last := p.lastPlayed[first]; last != nil && advice == PreferRepeat {
		return match{last, equals, true}
	}
	p.markPlayed(best.entry)
	p.lastPlayed[first] = best.entry
	p.approximateUses[best.entry]++ // so that of equally near calls, a miss names one that is still to be made
	return match{best.entry, equals, best.isPlayed}
}

func (c *Client) adviceOn(next choice) Advice {
	if c.server.Advise == nil || next.isPlayed || next.entry.method != mcp.CallTool {
		return Take
	}
	call, err := next.entry.call.Load()
	if err != nil {
		return Take // playing it reports that
	}
	return c.server.Advise(call.N)
}

// orUnplayed returns equals, unless they are used up and the rules make the request equal to a recording
// that is left. Calls that differ only in what is ignored must not count as a repeat and a skip.
func (c *Client) orUnplayed(equals []group, r request) []group {
	if !c.server.SharedPlace || equals[0][0].session.rules.IsZero() || !c.next(equals, r).isPlayed {
		return equals
	}
	others, _ := c.server.equalIn(underRules, r) // a rule that fails leaves it a repeat
	if len(others) == 0 || c.next(others, r).isPlayed {
		return equals
	}
	return others
}

func (p *place) attempt(equals []group) {
	first := equals[0][0]
	if p.attempts[first] == nil {
		p.attempts[first] = &attempts{equals: equals}
	}
	p.attempts[first].count++
}

// Unplayed returns the numbers of the recorded tool calls that have not answered, for a server
// with SharedPlace: those that were not made, and those that a fault answered and no retry followed.
func (s *Server) Unplayed() (notMade, notRetried []int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hasAnswered := func(e *entry) bool { return s.place.isPlayed(e) && !s.place.skipped[e] }
	wasAttempted := map[*entry]bool{}
	for _, a := range s.place.attempts {
		left := slices.DeleteFunc(slices.Concat(a.equals...), hasAnswered)
		slices.SortFunc(left, byRecordedOrder)
		for _, e := range left[:min(a.count, len(left))] {
			wasAttempted[e] = true
		}
	}
	for _, e := range s.entries {
		if e.method != mcp.CallTool || hasAnswered(e) {
			continue
		}
		call, err := e.call.Load()
		switch {
		case err != nil:
			return nil, nil, err
		case wasAttempted[e]:
			notRetried = append(notRetried, call.N)
		default:
			notMade = append(notMade, call.N)
		}
	}
	return notMade, notRetried, nil
}
