package replay

import (
	"cmp"
	"container/heap"
	"slices"
)

// A standing gives the same choice as calling better on each entry of a large group, without that loop.
// It belongs to one client, and each use updates it with the requests that the client has matched since the last.
type standing struct {
	// All the sessions of one part are in the same wide sets, so only their own counts differ.
	parts    []*part
	seenSets int // of the client's wideSets
}

// A part is a block with its leaders: the sessions that have the highest own count, and then the best fit.
type part struct {
	*block
	wideMatches []*int // of the sets that its sessions are in
	seenRises   int    // how many of the client's recent sessions have been looked at

	leadingCount, leadingFit int
	leaders                  leaders
	last                     *entry // of the leaders' entries
}

// newPart makes the whole block the leader, since every session's count starts at 0.
func newPart(b *block, wideMatches []*int) *part {
	p := &part{block: b, wideMatches: wideMatches, leadingFit: b.best.fit}
	p.addLeader(b.best)
	return p
}

func (c *Client) bestOfBlock(b *block) (best choice) {
	s := c.standings[b]
	if s == nil {
		s = &standing{parts: []*part{newPart(b, nil)}}
		c.standings[b] = s
	}
	for _, set := range c.wideSets[s.seenSets:] {
		s.parts = c.splitParts(s.parts, set)
	}
	s.seenSets = len(c.wideSets)
	for _, p := range s.parts {
		best = better(best, c.bestOfPart(p))
	}
	return best
}

func (c *Client) splitParts(parts []*part, set *sessionSet) (split []*part) {
	for _, p := range parts {
		h := c.server.split(p.block, set)
		switch {
		case h.inside == nil:
			split = append(split, p)
		case h.outside == nil:
			p.wideMatches = append(p.wideMatches, c.wideMatches[set])
			split = append(split, p)
		default:
			inside := newPart(h.inside, append(slices.Clone(p.wideMatches), c.wideMatches[set]))
			split = append(split, inside, newPart(h.outside, p.wideMatches))
		}
	}
	return split
}

func (h *history) bestOfPart(p *part) choice {
	for _, s := range h.risenSince(p.seenRises, p.block) {
		if r := p.bySession[s]; r != nil {
			p.offer(r, h.ownMatches[s])
		}
	}
	p.seenRises = h.forgotten + len(h.recent)

	best := choice{entry: h.firstUnplayed(&p.leaders), score: p.leadingCount, fit: p.leadingFit}
	if best.entry == nil {
		best.entry = p.last
		best.isPlayed = true
	}
	for _, count := range p.wideMatches {
		best.score += *count
	}
	return best
}

// offer makes a session's run a leader if it ties with the leaders, and the only one if it beats them.
func (p *part) offer(r *run, count int) {
	order := cmp.Or(count-p.leadingCount, r.fit-p.leadingFit)
	if order < 0 || count == 0 {
		return
	}
	if order > 0 {
		p.leadingCount = count
		p.leadingFit = r.fit
		p.leaders = p.leaders[:0]
		p.last = nil
	}
	p.addLeader(r)
}

func (p *part) addLeader(r *run) {
	heap.Push(&p.leaders, leader{r, r.entries[0]})
	if last := r.entries[len(r.entries)-1]; p.last == nil || byRecordedOrder(last, p.last) > 0 {
		p.last = last
	}
}

// firstUnplayed returns the leaders' first entry that has not been played, or nil.
func (h *history) firstUnplayed(l *leaders) *entry {
	for len(*l) > 0 {
		top := &(*l)[0]
		if !h.isPlayed(top.next) {
			return top.next
		}
		cursor := h.cursors[top.run]
		for cursor < len(top.entries) && h.isPlayed(top.entries[cursor]) {
			cursor++
		}
		h.cursors[top.run] = cursor
		if cursor == len(top.entries) {
			heap.Pop(l)
		} else {
			top.next = top.entries[cursor]
			heap.Fix(l, 0)
		}
	}
	return nil
}

// A leader is a run, of which all entries before next have been played.
type leader struct {
	*run
	next *entry
}

// leaders is a heap, with the earliest next entry on top.
type leaders []leader

func (l leaders) Len() int           { return len(l) }
func (l leaders) Less(i, j int) bool { return byRecordedOrder(l[i].next, l[j].next) < 0 }
func (l leaders) Swap(i, j int)      { l[i], l[j] = l[j], l[i] }
func (l *leaders) Push(x any)        { *l = append(*l, x.(leader)) }

func (l *leaders) Pop() any {
	last := (*l)[len(*l)-1]
	*l = (*l)[:len(*l)-1]
	return last
}
