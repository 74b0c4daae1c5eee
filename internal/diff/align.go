package diff

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
)

// A key says which calls may be paired at one step of the alignment.
type key func(*item) uint64

// pair aligns two sequences by each key in turn, from the most exact to the loosest.
func pair(a, b []*item, keys ...key) []compare.Pair {
	pairs := make([]compare.Pair, 0, max(len(a), len(b)))
	same := 0
	for ; same < min(len(a), len(b)) && keys[0](a[same]) == keys[0](b[same]); same++ {
		pairs = append(pairs, compare.Pair{A: same, B: same})
	}
	for i := same; i < len(a); i++ {
		pairs = append(pairs, compare.Pair{A: i, B: compare.None})
	}
	for i := same; i < len(b); i++ {
		pairs = append(pairs, compare.Pair{A: compare.None, B: i})
	}
	for _, key := range keys {
		pairs = compare.Refine(pairs, func(i int) uint64 { return key(a[i]) }, func(i int) uint64 { return key(b[i]) })
		pairs = joinSwapped(pairs, a, b, key)
	}
	return compare.PairByPosition(pairs)
}

// joinSwapped pairs the leftovers that only changed places with calls which they overlapped.
func joinSwapped(pairs []compare.Pair, a, b []*item, key key) []compare.Pair {
	const candidates = 8
	onlyInB := map[uint64][]int{}
	for at, p := range pairs {
		if p.A == compare.None {
			onlyInB[key(b[p.B])] = append(onlyInB[key(b[p.B])], at)
		}
	}
	for at, p := range pairs {
		if p.B != compare.None || p.A == compare.None || len(onlyInB) == 0 {
			continue
		}
		waiting := onlyInB[key(a[p.A])]
		nearest, _ := slices.BinarySearch(waiting, at)
		for _, other := range waiting[max(0, nearest-candidates):min(len(waiting), nearest+candidates)] {
			partner := pairs[other].B
			if partner == compare.None {
				continue
			}
			blocksSwap := func(between compare.Pair) bool {
				return between.IsMatch() && !a[p.A].overlaps(a[between.A]) && !b[partner].overlaps(b[between.B])
			}
			if !slices.ContainsFunc(pairs[min(at, other):max(at, other)], blocksSwap) {
				pairs[at].B = partner
				pairs[other].B = compare.None
				break
			}
		}
	}
	return slices.DeleteFunc(pairs, func(p compare.Pair) bool { return p.A == compare.None && p.B == compare.None })
}
