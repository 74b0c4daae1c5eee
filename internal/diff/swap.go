package diff

import (
	"slices"
	"sort"

	"github.com/mcptape/mcptape/internal/compare"
)

// joinSwapped pairs the leftovers that only changed places with calls which they overlapped.
// Two pairs may be in a different order in each run only if they overlapped in one of the runs.
func joinSwapped(pairs []compare.Pair, a, b []*item, key key) []compare.Pair {
	onlyInB := map[uint64][]int{} // indexes into b, in order
	for _, p := range pairs {
		if p.A == compare.None {
			onlyInB[key(b[p.B])] = append(onlyInB[key(b[p.B])], p.B)
		}
	}
	maySwap := func(p compare.Pair) bool { return p.B == compare.None && onlyInB[key(a[p.A])] != nil }
	if !slices.ContainsFunc(pairs, maySwap) {
		return pairs
	}

	o := newOrder(pairs, a, b)
	isJoined := make([]bool, len(b))
	for at, p := range pairs {
		if !maySwap(p) {
			continue
		}
		o.moveTo(p.A)
		waiting := onlyInB[key(a[p.A])]
		for len(waiting) > 0 && o.isTooEarly(waiting[0]) {
			waiting = waiting[1:] // it is too early for every later call of a, too
		}
		if len(waiting) > 0 && !o.isTooLate(waiting[0]) {
			pairs[at].B = waiting[0]
			isJoined[waiting[0]] = true
			o.add(pairs[at])
			waiting = waiting[1:]
		}
		onlyInB[key(a[p.A])] = waiting
	}
	return slices.DeleteFunc(pairs, func(p compare.Pair) bool { return p.A == compare.None && isJoined[p.B] })
}

// An order says which calls of b may be paired with the current call of a, given the
// pairs so far. It moves through a once. All its numbers are indexes into a or b.
type order struct {
	a, b    []*item
	current int
	// lastEnded has, at i, the last partner of the calls that a[i] is the first to follow.
	lastEnded []int
	// lastBefore is the last partner of all the calls that the current one follows.
	lastBefore int
	// limits has, at i, the first call of b that follows a partner of any of a[i:].
	limits []int
}

func newOrder(pairs []compare.Pair, a, b []*item) *order {
	o := &order{
		a: a, b: b,
		lastEnded:  slices.Repeat([]int{compare.None}, len(a)+1),
		lastBefore: compare.None,
		limits:     slices.Repeat([]int{len(b)}, len(a)+1),
	}
	for _, p := range pairs {
		if p.IsMatch() {
			o.add(p)
			o.limits[p.A] = firstFollower(b, p.B)
		}
	}
	for i := len(a) - 1; i >= 0; i-- {
		o.limits[i] = min(o.limits[i], o.limits[i+1])
	}
	return o
}

func (o *order) add(p compare.Pair) {
	follower := firstFollower(o.a, p.A)
	o.lastEnded[follower] = max(o.lastEnded[follower], p.B)
}

func (o *order) moveTo(i int) {
	for o.current < i {
		o.current++
		o.lastBefore = max(o.lastBefore, o.lastEnded[o.current])
	}
}

// isTooEarly reports whether b[i] had ended before a call began that, in a, ended before the current one.
func (o *order) isTooEarly(i int) bool { return firstFollower(o.b, i) <= o.lastBefore }

// isTooLate reports whether b[i] began after a call had ended that, in a, began after the current one.
func (o *order) isTooLate(i int) bool { return i >= o.limits[firstFollower(o.a, o.current)] }

// splitForbidden turns each pair that is out of order into two leftovers.
func (o *order) splitForbidden(pairs []compare.Pair) []compare.Pair {
	allowed := make([]compare.Pair, 0, len(pairs))
	for _, p := range pairs {
		o.moveTo(p.A)
		if p.IsMatch() && (o.isTooEarly(p.B) || o.isTooLate(p.B)) {
			allowed = append(allowed, compare.Pair{A: p.A, B: compare.None}, compare.Pair{A: compare.None, B: p.B})
		} else {
			allowed = append(allowed, p)
		}
	}
	return allowed
}

// firstFollower returns the index of the first later call that does not overlap items[i], or len(items).
func firstFollower(items []*item, i int) int {
	later := items[i+1:]
	return i + 1 + sort.Search(len(later), func(j int) bool {
		return later[j].session != items[i].session || later[j].start >= items[i].end
	})
}
