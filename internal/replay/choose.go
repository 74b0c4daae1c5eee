package replay

import (
	"cmp"
	"maps"
	"slices"
)

// A history is what one client has used of the tape, or all under SharedPlace.
// It decides which of several equal recordings answers.
type history struct {
	// A session's score is how many of the client's requests it has recorded. A request that few sessions
	// have is counted for each, in ownMatches. One that many have is counted once for their set, in wideMatches.
	ownMatches  map[*session]int
	wideMatches map[*sessionSet]*int
	wideSets    []*sessionSet // in the order that they were first matched
	// recent logs each session whose own count rose. forgotten counts the older items that were dropped from it.
	recent    []*session
	forgotten int

	played    map[int32]uint64 // a bit for each entry, by its id
	cursors   map[*run]int     // how many of a run's first entries are known to be played
	standings map[*block]*standing

	approximateUses map[*entry]int // by a group's first entry
	turns           map[listID]turn
}

func newHistory() *history {
	return &history{
		ownMatches:      map[*session]int{},
		wideMatches:     map[*sessionSet]*int{},
		played:          map[int32]uint64{},
		cursors:         map[*run]int{},
		standings:       map[*block]*standing{},
		approximateUses: map[*entry]int{},
		turns:           map[listID]turn{},
	}
}

// choose picks which of the recordings of a request answers it this time.
func (c *Client) choose(equals []group, r request) match {
	if c.server.SharedPlace {
		return c.chooseShared(equals, r)
	}
	for _, g := range equals {
		c.countMatch(c.server.sessionsOf(g))
	}
	best := c.next(equals, r)
	c.markPlayed(best.entry)
	return match{best.entry, equals, best.isPlayed}
}

// next returns the best of the recordings of a request, and does not consume it.
func (c *Client) next(equals []group, r request) (best choice) {
	live := r.profile.key()
	for _, g := range equals {
		best = better(best, c.bestOf(g, live))
	}
	return best
}

func (h *history) markPlayed(e *entry) { h.played[e.id/64] |= 1 << (e.id % 64) }

func (h *history) isPlayed(e *entry) bool { return h.played[e.id/64]&(1<<(e.id%64)) != 0 }

// chooseApproximate keeps a position of its own, so that an approximate match
// does not consume a recorded answer: a later exact request still gets it.
func (h *history) chooseApproximate(g group) *entry {
	position := h.approximateUses[g[0]]
	h.approximateUses[g[0]]++
	return nthOrLast(g, position)
}

// countMatch adds one to the score of some sessions.
func (h *history) countMatch(set *sessionSet) {
	if set.isWide {
		if h.wideMatches[set] == nil {
			h.wideMatches[set] = new(0)
			h.wideSets = append(h.wideSets, set)
		}
		*h.wideMatches[set]++
		return
	}
	if len(h.recent) > len(h.ownMatches) {
		h.forgotten += len(h.recent)
		h.recent = h.recent[:0]
	}
	for _, s := range set.members {
		h.ownMatches[s]++
		h.recent = append(h.recent, s)
	}
}

// risenSince returns a list that includes each session of b whose own count rose after the first seen items of the log.
func (h *history) risenSince(seen int, b *block) []*session {
	isRecent := seen >= h.forgotten
	switch unseen := h.forgotten + len(h.recent) - seen; {
	case isRecent && unseen <= len(b.bySession):
		return h.recent[seen-h.forgotten:]
	case len(h.ownMatches) <= len(b.bySession):
		return slices.Collect(maps.Keys(h.ownMatches))
	}
	return slices.Collect(maps.Keys(b.bySession))
}

func (h *history) score(s *session) int {
	score := h.ownMatches[s]
	for _, set := range h.wideSets {
		if set.has(s) {
			score += *h.wideMatches[set]
		}
	}
	return score
}

// A choice is an entry with what ranks it.
type choice struct {
	entry      *entry
	score, fit int
	isPlayed   bool
}

// better prefers the session that has matched most of this client's requests, then the same version
// and capabilities. Among those it returns the first entry not yet played, or else the last.
func better(a, b choice) choice {
	if a.entry == nil {
		return b
	}
	order := byRecordedOrder(b.entry, a.entry)
	if a.isPlayed {
		order = -order
	}
	if cmp.Or(a.score-b.score, a.fit-b.fit, oneIf(b.isPlayed)-oneIf(a.isPlayed), order) < 0 {
		return b
	}
	return a
}

// bestOf returns the entry of a group that is better than all the others.
func (c *Client) bestOf(g group, live profileKey) (best choice) {
	if len(g) > fewEntries {
		return c.bestOfBlock(c.server.blockOf(g, live))
	}
	for _, e := range g {
		best = better(best, choice{e, c.score(e.session), e.profile.fit(live), c.isPlayed(e)})
	}
	return best
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// nthOrLast returns items[n], or the last item if n is past the end.
func nthOrLast[T any](items []T, n int) T {
	return items[min(n, len(items)-1)]
}
