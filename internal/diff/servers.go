package diff

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
)

// A lane aligns the calls to one server, and that server's own requests.
type lane struct{ client, server *alignment }

func (l lane) isRough() bool { return l.client.isRough || l.server.isRough }

// alignServers gives each server a lane if the runs have several, and share a name.
// Otherwise all calls are in one lane, so that sessions pair in order whatever they were named.
func (d *differ) alignServers() []lane {
	inA, inB := d.a.servers, d.b.servers
	all := slices.Concat(inA, inB)
	slices.Sort(all)
	all = slices.Compact(all)
	sharesName := len(all) < len(inA)+len(inB)
	if len(all) < 2 || !sharesName {
		return []lane{{client: d.align(d.a.client, d.b.client), server: d.align(d.a.server, d.b.server)}}
	}
	clientA, clientB := d.a.byServer(d.a.client), d.b.byServer(d.b.client)
	serverA, serverB := d.a.byServer(d.a.server), d.b.byServer(d.b.server)
	var lanes []lane
	for _, name := range all {
		lanes = append(lanes, lane{d.align(clientA[name], clientB[name]), d.align(serverA[name], serverB[name])})
	}
	return lanes
}

func (r *Run) serverNames() []string {
	names := map[string]bool{}
	for _, s := range r.sessions {
		if !s.skipped {
			names[s.Name()] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (r *Run) byServer(calls sequence) map[string]sequence {
	split := map[string]sequence{}
	for _, n := range calls.numbers {
		name := r.sessions[r.items.at(n).session].Name()
		split[name] = sequence{calls.items, append(split[name].numbers, n)}
	}
	return split
}

// pairs yields the pairs of all lanes, in the order of the first run.
func (r *Report) pairs() iter.Seq[pair] {
	if len(r.lanes) == 1 {
		return merge(r.lanes[0].client, r.lanes[0].server)
	}
	type placed struct {
		pair
		start int64
	}
	var all []placed
	startInA := r.startsInA()
	for _, l := range r.lanes {
		var start int64 = math.MinInt64
		for p := range merge(l.client, l.server) {
			start = max(start, startInA(p)) // a lane keeps its order, since a call may use ids from earlier ones
			all = append(all, placed{p, start})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.start, b.start) })
	return func(yield func(pair) bool) {
		for _, p := range all {
			if !yield(p.pair) {
				return
			}
		}
	}
}

// startsInA returns a function that says when a pair starts in the first run.
// A call that only the second run has comes just after the one that it follows there.
func (r *Report) startsInA() func(pair) int64 {
	shared := r.sharedWork()
	slices.SortFunc(shared, func(p, q pair) int { return cmp.Compare(p.b.start, q.b.start) })
	return func(p pair) int64 {
		if p.a != nil {
			return 2 * p.a.start
		}
		earlier := sort.Search(len(shared), func(i int) bool { return shared[i].b.start >= p.b.start })
		if earlier == 0 {
			return math.MinInt64
		}
		return 2*shared[earlier-1].a.start + 1
	}
}

// sharedWork returns the client's calls that both runs have, without housekeeping.
func (r *Report) sharedWork() []pair {
	var shared []pair
	for _, l := range r.lanes {
		for i := range l.client.len() {
			p := l.client.at(i)
			if p.a != nil && p.b != nil && !r.A.housekeeping[p.a.n] && !r.B.housekeeping[p.b.n] {
				shared = append(shared, p)
			}
		}
	}
	return shared
}

// findOvertaken returns the calls that came before a call to another server in the first run, and after it in
// the second, each with that other call. Calls that overlapped in either run have no order.
func (r *Report) findOvertaken() map[*item]pair {
	if len(r.lanes) == 1 {
		return nil
	}
	byStart := r.sharedWork()
	byEnd := slices.Clone(byStart)
	slices.SortFunc(byStart, func(p, q pair) int { return cmp.Compare(p.a.start, q.a.start) })
	slices.SortFunc(byEnd, func(p, q pair) int { return cmp.Compare(p.a.end, q.a.end) })
	serverOf := func(p pair) string { return r.A.sessionAt(p.a).Name() }

	overtaken := map[*item]pair{}
	// Of the calls that have ended in the first run, these start last in the second. The runner-up is to another server.
	var last, runnerUp pair
	for _, current := range byStart {
		for len(byEnd) > 0 && byEnd[0].a.end <= current.a.start {
			ended := byEnd[0]
			byEnd = byEnd[1:]
			isSameServer := last.a != nil && serverOf(last) == serverOf(ended)
			switch {
			case ended.startsLaterInB(last) && isSameServer:
				last = ended
			case ended.startsLaterInB(last):
				last, runnerUp = ended, last
			case ended.startsLaterInB(runnerUp) && !isSameServer:
				runnerUp = ended
			}
		}
		earlier := last
		if last.a != nil && serverOf(last) == serverOf(current) {
			earlier = runnerUp
		}
		if earlier.a != nil && earlier.b.start >= current.b.end && overtaken[earlier.a].a == nil {
			overtaken[earlier.a] = current
		}
	}
	return overtaken
}

func (p pair) startsLaterInB(other pair) bool { return other.b == nil || p.b.start > other.b.start }
