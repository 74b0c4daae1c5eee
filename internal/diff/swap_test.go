package diff

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
)

// randomRun has the calls 0 to n-1 in any order, each of which overlaps up to four of the next.
func randomRun(random *rand.Rand, n int) sequence {
	run := sequence{items: new(pages[item])}
	for i, request := range random.Perm(n) {
		start := int64(i)
		*run.items.at(int32(i)) = item{request: uint64(request), start: start, end: start + 1 + random.Int64N(5)}
		run.numbers = append(run.numbers, int32(i))
	}
	return run
}

// TestSwapsAreJoinedExactlyWhenCallsOverlap holds joinSwapped to its definition, which takes quadratic time.
func TestSwapsAreJoinedExactlyWhenCallsOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	overlap := func(x, y *item) bool { return x.start < y.end && y.start < x.end }
	for range 1000 {
		al := newAlignment(randomRun(random, 8), randomRun(random, 8))
		al.pairBy(func(it *item) uint64 { return it.request })
		a, b := al.middleA, al.middleB
		for _, p := range al.middle {
			if p.A == compare.None {
				continue
			}
			partner := slices.IndexFunc(b, a[p.A].sameHashes)
			forbids := func(other compare.Pair) bool {
				crosses := other.IsMatch() && (other.A < p.A) != (other.B < partner)
				return crosses && !overlap(a[p.A], a[other.A]) && !overlap(b[partner], b[other.B])
			}
			if forbidden := slices.ContainsFunc(al.middle, forbids); forbidden == p.IsMatch() {
				t.Fatalf("%v in %v: forbidden is %v", p, al.middle, forbidden)
			}
		}
	}
}
