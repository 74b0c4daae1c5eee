package replay

import (
	"math"
	"slices"
)

// These limits only choose between going through a list and keeping an index of it. They change no result.
const (
	// fewEntries is the length of a list that is simply gone through.
	fewEntries = 16
	// splitRoomPerEntry bounds the memory of cached splits, as a multiple of the number of entries.
	splitRoomPerEntry = 8
)

// A pool caches facts about a group for all clients. Each part is made when it is first needed.
type pool struct {
	sessions *sessionSet
	blocks   map[profileKey]*block // of all its entries, by the live profile
	byLayout map[uint64]group
	replies  *replyIndex
	// handshakes is set only for a group of initialize or server/discover calls.
	handshakes *handshakes
}

// A groupID tells groups apart, since they are never changed.
type groupID struct {
	first  **entry
	length int
}

// poolOf returns a group's pool. That of a small group is not worth keeping.
func (s *Server) poolOf(g group) *pool {
	if len(g) <= fewEntries {
		return &pool{}
	}
	id := groupID{&g[0], len(g)}
	if s.pools[id] == nil {
		s.pools[id] = &pool{}
	}
	return s.pools[id]
}

// A sessionSet is the sessions that recorded some request. Equal sets are shared.
type sessionSet struct {
	members []*session // by number
	// isWide means that there are too many to count a match for each. A client counts the set's matches instead.
	isWide bool
}

func bySessionNumber(a, b *session) int { return a.number - b.number }

func (set *sessionSet) has(s *session) bool {
	_, found := slices.BinarySearchFunc(set.members, s, bySessionNumber)
	return found
}

// sessionsOf returns the sessions that have an entry in g.
func (s *Server) sessionsOf(g group) *sessionSet {
	p := s.poolOf(g)
	if p.sessions != nil {
		return p.sessions
	}
	members := make([]*session, len(g))
	for i, e := range g {
		members[i] = e.session
	}
	slices.SortFunc(members, bySessionNumber)
	p.sessions = &sessionSet{members: slices.Clone(slices.Compact(members))}
	// The square root keeps both the narrow sets small and the wide ones few.
	if len(p.sessions.members) > max(fewEntries, int(math.Sqrt(float64(len(s.sessions))))) {
		p.sessions.isWide = true
		p.sessions = s.shared(p.sessions)
	}
	return p.sessions
}

func (s *Server) shared(set *sessionSet) *sessionSet {
	var key uint64
	for _, member := range set.members {
		key = hashPair(key, uint64(member.number))
	}
	if s.sessionSets[key] == nil {
		s.sessionSets[key] = set
	}
	return s.sessionSets[key]
}

// A block is some entries of a large group, ranked for one live profile.
type block struct {
	entries   group
	live      profileKey
	best      *run
	bySession map[*session]*run
	halves    map[*sessionSet]halves
}

// A run holds the entries of a block or a session that fit the live profile best, in recorded order.
type run struct {
	fit     int
	entries group
}

// halves are the entries of a block whose sessions are in a set, and the others. Either may be nil.
type halves struct{ inside, outside *block }

// blockOf returns the block of all the entries of a large group.
func (s *Server) blockOf(g group, live profileKey) *block {
	// All the profiles that the tape lacks rank alike, so they share a block.
	if live.version != "" && !s.versions[live.version] {
		live.version = unknownVersion
	}
	if live.capabilities != 0 && !s.capabilities[live.capabilities] {
		live.capabilities = unknownCapabilities
	}
	p := s.poolOf(g)
	if p.blocks == nil {
		p.blocks = map[profileKey]*block{}
	}
	if p.blocks[live] == nil {
		p.blocks[live] = newBlock(g, live)
	}
	return p.blocks[live]
}

const (
	unknownVersion      = "(unknown)"
	unknownCapabilities = 1
)

// newBlock returns nil if there are no entries.
func newBlock(entries group, live profileKey) *block {
	if len(entries) == 0 {
		return nil
	}
	b := &block{entries: entries, live: live, best: &run{}, bySession: map[*session]*run{}}
	for _, e := range entries {
		if b.bySession[e.session] == nil {
			b.bySession[e.session] = &run{}
		}
		b.bySession[e.session].add(e, live)
		b.best.add(e, live)
	}
	return b
}

func (r *run) add(e *entry, live profileKey) {
	switch fit := e.profile.fit(live); {
	case fit > r.fit:
		*r = run{fit, group{e}}
	case fit == r.fit:
		r.entries = append(r.entries, e)
	}
}

// fit is higher for the same version than for the same capabilities, and highest for both.
func (p profileKey) fit(live profileKey) int {
	return 2*oneIf(p.version == live.version) + oneIf(p.capabilities == live.capabilities)
}

// split divides a block by a set of sessions.
func (s *Server) split(b *block, set *sessionSet) halves {
	if known, ok := b.halves[set]; ok {
		return known
	}
	var inside, outside group
	for _, e := range b.entries {
		if set.has(e.session) {
			inside = append(inside, e)
		} else {
			outside = append(outside, e)
		}
	}
	var h halves
	switch {
	case outside == nil:
		h.inside = b
	case inside == nil:
		h.outside = b
	default:
		h = halves{newBlock(inside, b.live), newBlock(outside, b.live)}
		s.splitRoom -= len(b.entries)
		if s.splitRoom < 0 {
			return h
		}
	}
	if b.halves == nil {
		b.halves = map[*sessionSet]halves{}
	}
	b.halves[set] = h
	return h
}
