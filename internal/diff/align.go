package diff

import (
	"iter"

	"github.com/mcptape/mcptape/internal/compare"
)

// A key says which calls may be paired at one step of the alignment.
type key func(*item) uint64

// A pair is a call of each run. Either may be nil.
type pair struct{ a, b *item }

// An alignment pairs two sequences of calls. Those that agree at the start and at
// the end are paired by position, so only the middle takes time and memory.
type alignment struct {
	a, b       sequence
	head, tail int
	// middleA and middleB are the calls between the head and the tail, and middle pairs their indexes.
	middleA, middleB []*item
	middle           []compare.Pair
	// hasSwaps means that some pairs are in another order in b, so the order of middle is only that of a.
	hasSwaps bool
	// isRough means that another alignment may pair more calls.
	isRough bool
}

func newAlignment(a, b sequence) *alignment {
	al := &alignment{a: a, b: b}
	shorter := min(a.len(), b.len())
	for al.head < shorter && a.at(al.head).request == b.at(al.head).request {
		al.head++
	}
	for al.head+al.tail < shorter && al.fromEnd(al.tail+1).hasSameHashes() {
		al.tail++
	}
	al.middleA = a.slice(al.head, a.len()-al.tail)
	al.middleB = b.slice(al.head, b.len()-al.tail)
	al.middle = make([]compare.Pair, 0, len(al.middleA)+len(al.middleB))
	for i := range al.middleA {
		al.middle = append(al.middle, compare.Pair{A: i, B: compare.None})
	}
	for i := range al.middleB {
		al.middle = append(al.middle, compare.Pair{A: compare.None, B: i})
	}
	return al
}

// fromEnd pairs the nth last calls, counting from 1.
func (al *alignment) fromEnd(n int) pair {
	return pair{al.a.at(al.a.len() - n), al.b.at(al.b.len() - n)}
}

// pairInOrder pairs the leftover calls that have the same key.
func (al *alignment) pairInOrder(key key) {
	a, b := al.middleA, al.middleB
	keyA := func(i int) uint64 { return key(a[i]) }
	keyB := func(i int) uint64 { return key(b[i]) }
	refined, isRough := compare.Refine(al.middle, keyA, keyB)
	al.isRough = al.isRough || isRough
	if al.hasSwaps && len(refined) < len(al.middle) {
		refined = newOrder(al.middle, a, b).splitForbidden(refined)
	}
	al.middle = refined
}

// pairBy is pairInOrder, but also lets calls that overlapped change places.
func (al *alignment) pairBy(key key) {
	al.pairInOrder(key)
	joined := joinSwapped(al.middle, al.middleA, al.middleB, key)
	al.hasSwaps = al.hasSwaps || len(joined) < len(al.middle)
	al.middle = joined
}

func (al *alignment) len() int { return al.head + len(al.middle) + al.tail }

func (al *alignment) at(i int) (p pair) {
	if i < al.head {
		return pair{al.a.at(i), al.b.at(i)}
	}
	if left := al.len() - i; left <= al.tail {
		return al.fromEnd(left)
	}
	indexes := al.middle[i-al.head]
	if indexes.A != compare.None {
		p.a = al.middleA[indexes.A]
	}
	if indexes.B != compare.None {
		p.b = al.middleB[indexes.B]
	}
	return p
}

// merge puts each of the server's requests after the client's call during which it came.
func merge(client, server *alignment) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		nextClient, nextServer := 0, 0
		for nextClient < client.len() || nextServer < server.len() {
			serverIsNext := nextClient == client.len() ||
				(nextServer < server.len() && server.at(nextServer).isBefore(client.at(nextClient)))
			var p pair
			if serverIsNext {
				p = server.at(nextServer)
				nextServer++
			} else {
				p = client.at(nextClient)
				nextClient++
			}
			if !yield(p) {
				return
			}
		}
	}
}

// isBefore goes by the call numbers of the first run, or of the second if only that has p.
func (p pair) isBefore(other pair) bool {
	if p.a != nil {
		return p.a.number() < other.a.number()
	}
	return p.b.number() < other.b.number()
}

// number returns 0 for a call that is missing.
func (it *item) number() int {
	if it == nil {
		return 0
	}
	return int(it.n)
}

// isHandshake looks at one call, since a handshake is only ever paired with another.
func (p pair) isHandshake() bool {
	if p.a != nil {
		return p.a.handshake
	}
	return p.b.handshake
}

func (p pair) hasSameHashes() bool { return p.a != nil && p.b != nil && p.a.sameHashes(p.b) }
