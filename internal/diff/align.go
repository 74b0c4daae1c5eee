package diff

import (
	"slices"

	"github.com/mcptape/mcptape/internal/align"
)

// A key says which calls may be paired at one step of the alignment.
type key func(*item) uint64

// pair aligns two sequences by each key in turn, from the most exact to the loosest.
func pair(a, b []*item, keys ...key) []align.Pair {
	pairs := make([]align.Pair, 0, max(len(a), len(b)))
	same := 0
	for ; same < min(len(a), len(b)) && keys[0](a[same]) == keys[0](b[same]); same++ {
		pairs = append(pairs, align.Pair{A: same, B: same})
	}
	for i := same; i < len(a); i++ {
		pairs = append(pairs, align.Pair{A: i, B: align.None})
	}
	for i := same; i < len(b); i++ {
		pairs = append(pairs, align.Pair{A: align.None, B: i})
	}
	for _, key := range keys {
		pairs = align.Refine(pairs, func(i int) uint64 { return key(a[i]) }, func(i int) uint64 { return key(b[i]) })
		pairs = joinSwapped(pairs, a, b, key)
	}
	return align.InOrder(pairs)
}

// joinSwapped pairs the leftovers that only changed places with calls which they overlapped.
func joinSwapped(pairs []align.Pair, a, b []*item, key key) []align.Pair {
	const candidates = 8
	onlyInB := map[uint64][]int{}
	for at, p := range pairs {
		if p.A == align.None {
			onlyInB[key(b[p.B])] = append(onlyInB[key(b[p.B])], at)
		}
	}
	for at, p := range pairs {
		if p.B != align.None || p.A == align.None || len(onlyInB) == 0 {
			continue
		}
		waiting := onlyInB[key(a[p.A])]
		nearest, _ := slices.BinarySearch(waiting, at)
		for _, other := range waiting[max(0, nearest-candidates):min(len(waiting), nearest+candidates)] {
			partner := pairs[other].B
			if partner == align.None || slices.ContainsFunc(pairs[min(at, other):max(at, other)], func(between align.Pair) bool {
				return between.A != align.None && between.B != align.None && !a[p.A].overlaps(a[between.A]) && !b[partner].overlaps(b[between.B])
			}) {
				continue
			}
			pairs[at].B, pairs[other].B = partner, align.None
			break
		}
	}
	return slices.DeleteFunc(pairs, func(p align.Pair) bool { return p.A == align.None && p.B == align.None })
}
