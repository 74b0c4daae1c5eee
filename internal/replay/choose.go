package replay

import (
	"bytes"
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// choose picks which of the recordings of a request answers it this time.
func (c *Client) choose(equals []*entry, r request) *entry {
	oneKindOfClient := len(c.server.sessions) == 1 && len(c.server.profiles) <= 1
	if oneKindOfClient && len(equals) > 1 {
		// Ranking would give the same order, but takes longer the more often the request was recorded.
		position := c.positions[equals[0]]
		c.positions[equals[0]]++
		return nthOrLast(equals, position)
	}
	c.countSessionMatches(equals)
	best := c.bestRanked(equals, r)
	c.played[best] = true
	return best
}

// chooseApproximate keeps a position of its own, so that an approximate match
// does not consume a recorded answer: a later exact request still gets it.
func (c *Client) chooseApproximate(g *group) *entry {
	position := c.approximateUses[g]
	c.approximateUses[g]++
	return nthOrLast(g.entries, position)
}

// countSessionMatches adds one match to each session that recorded the request.
func (c *Client) countSessionMatches(equals []*entry) {
	counted := map[*session]bool{}
	for _, e := range equals {
		if !counted[e.session] {
			counted[e.session] = true
			c.sessionMatches[e.session]++
		}
	}
}

// bestRanked prefers the session that has matched most of this client's requests, then the same version
// and capabilities. Among those it returns the first entry not yet played, or else the last.
func (c *Client) bestRanked(equals []*entry, r request) *entry {
	var best *entry
	var bestRank [4]int
	for _, e := range equals {
		rank := [4]int{
			c.sessionMatches[e.session],
			oneIf(e.profile.version == r.profile.version),
			oneIf(sameJSON(e.profile.capabilities, r.profile.capabilities)),
			oneIf(!c.played[e]),
		}
		order := slices.Compare(rank[:], bestRank[:])
		if best == nil || order > 0 || (order == 0 && c.played[e]) {
			best = e
			bestRank = rank
		}
	}
	return best
}

func sameJSON(a, b []byte) bool {
	return bytes.Equal(a, b) || rawjson.Hash(a) == rawjson.Hash(b)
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
