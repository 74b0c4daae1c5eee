package compare

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// window bounds the work of one alignment, which is quadratic at worst. It is in docs/check.md.
// Longer sequences whose items often repeat are aligned a window at a time.
const window = 2048

// RoughAlignment tells the user that an alignment was not known to be the best.
const RoughAlignment = "over 2,048 items with many repeats were aligned in pieces, so fewer may have changed than are listed"

// A Pair is an index into each sequence. Either may be None.
type Pair struct{ A, B int }

// IsMatch reports whether the pair has an item of both sequences.
func (p Pair) IsMatch() bool { return p.A != None && p.B != None }

// None stands for the partner of an item that only one sequence has.
const None = -1

// Align returns every index of a and of b, in order, with equal items paired.
// isRough means that another alignment may pair more.
func Align[T comparable](a, b []T) (pairs []Pair, isRough bool) {
	sharedA, sharedB := shared(a, b), shared(b, a)
	between := func(anchors []Pair) []Pair { return alignBetween(anchors, a, b, sharedA, sharedB) }
	longest := max(len(sharedA), len(sharedB))
	if longest <= window || slices.EqualFunc(sharedA, sharedB, func(i, j int) bool { return a[i] == b[j] }) {
		return between(nil), false
	}
	counts := countItems(a, b, sharedA, sharedB)
	if counts.equalPairs() <= fewRepeats*longest {
		return between(anchors(a, b, sharedA, sharedB, func(T) bool { return true })), false
	}

	pairs = between(nil)
	unpaired := func() int { return counts.mostMatches() - (len(a) + len(b) - len(pairs)) }
	if unpaired() >= window/2 {
		// Items that occur once find the way past a long move, but mislead if only they have moved.
		if anchored := between(anchors(a, b, sharedA, sharedB, counts.isUnique)); len(anchored) < len(pairs) {
			pairs = anchored
		}
	}
	return pairs, unpaired() > 0
}

// alignBetween pairs the anchors, which are places in the lists of indexes, and aligns the items between them.
func alignBetween[T comparable](anchors []Pair, a, b []T, indexesA, indexesB []int) []Pair {
	x := aligner[T]{a: a, b: b}
	var done Pair
	for _, anchor := range anchors {
		x.pairByWindows(indexesA[done.A:anchor.A], indexesB[done.B:anchor.B])
		x.pair(indexesA[anchor.A], indexesB[anchor.B])
		done = Pair{anchor.A + 1, anchor.B + 1}
	}
	x.pairByWindows(indexesA[done.A:], indexesB[done.B:])
	x.fillUpTo(len(a), len(b))
	return x.pairs
}

// An aligner collects the pairs of two sequences, in order.
type aligner[T comparable] struct {
	a, b  []T
	pairs []Pair
	next  Pair
}

func (x *aligner[T]) fillUpTo(endA, endB int) {
	for ; x.next.A < endA; x.next.A++ {
		x.pairs = append(x.pairs, Pair{x.next.A, None})
	}
	for ; x.next.B < endB; x.next.B++ {
		x.pairs = append(x.pairs, Pair{None, x.next.B})
	}
}

func (x *aligner[T]) pair(indexA, indexB int) {
	x.fillUpTo(indexA, indexB)
	x.pairs = append(x.pairs, x.next)
	x.next = Pair{indexA + 1, indexB + 1}
}

func (x *aligner[T]) pairByWindows(indexesA, indexesB []int) {
	for len(indexesA) > 0 && len(indexesB) > 0 {
		matches := []Pair{{0, 0}}
		if x.a[indexesA[0]] != x.b[indexesB[0]] {
			matches = matchWindow(x.a, x.b, indexesA, indexesB)
		}
		// If nothing in the window matches, half of it is skipped.
		used := Pair{min(len(indexesA), window/2) - 1, min(len(indexesB), window/2) - 1}
		for _, match := range matches {
			x.pair(indexesA[match.A], indexesB[match.B])
			used = match
		}
		indexesA, indexesB = indexesA[used.A+1:], indexesB[used.B+1:]
	}
}

// shared returns the indexes of the items that also occur in others.
func shared[T comparable](items, others []T) []int {
	occurs := make(map[T]struct{}, len(others))
	for _, item := range others {
		occurs[item] = struct{}{}
	}
	var indexes []int
	for i, item := range items {
		if _, ok := occurs[item]; ok {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func matchWindow[T comparable](a, b []T, indexesA, indexesB []int) (matches []Pair) {
	symbols := map[T]rune{}
	spell := func(items []T, indexes []int) (runes []rune) {
		for _, i := range indexes[:min(len(indexes), window)] {
			if symbols[items[i]] == 0 {
				symbols[items[i]] = rune(len(symbols) + 1)
			}
			runes = append(runes, symbols[items[i]])
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a timeout would make the result depend on load
	isLast := max(len(indexesA), len(indexesB)) <= window
	var at Pair
	for _, diff := range differ.DiffMainRunes(spell(a, indexesA), spell(b, indexesB), false) {
		for range utf8.RuneCountInString(diff.Text) {
			if diff.Type == diffmatchpatch.DiffEqual && (isLast || len(matches) == 0 || max(at.A, at.B) < window/2) {
				matches = append(matches, at)
			}
			if diff.Type != diffmatchpatch.DiffInsert {
				at.A++
			}
			if diff.Type != diffmatchpatch.DiffDelete {
				at.B++
			}
		}
	}
	return matches
}

// Refine pairs more items: between two pairs, it aligns the leftovers by another key. isRough is as for Align.
func Refine[T comparable](pairs []Pair, keyA, keyB func(index int) T) (refined []Pair, isRough bool) {
	refined = make([]Pair, 0, len(pairs))
	for len(pairs) > 0 {
		leftovers := slices.IndexFunc(pairs, Pair.IsMatch)
		switch leftovers {
		case 0:
			refined = append(refined, pairs[0])
			pairs = pairs[1:]
			continue
		case -1:
			leftovers = len(pairs)
		}
		aligned, rough := alignLeftovers(pairs[:leftovers], keyA, keyB)
		refined = append(refined, aligned...)
		isRough = isRough || rough
		pairs = pairs[leftovers:]
	}
	return refined, isRough
}

func alignLeftovers[T comparable](leftovers []Pair, keyA, keyB func(index int) T) (pairs []Pair, isRough bool) {
	var indexesA, indexesB []int
	var keysA, keysB []T
	for _, p := range leftovers {
		if p.A != None {
			indexesA = append(indexesA, p.A)
			keysA = append(keysA, keyA(p.A))
		} else {
			indexesB = append(indexesB, p.B)
			keysB = append(keysB, keyB(p.B))
		}
	}
	pairs, isRough = Align(keysA, keysB)
	for i, p := range pairs {
		if p.A != None {
			pairs[i].A = indexesA[p.A]
		}
		if p.B != None {
			pairs[i].B = indexesB[p.B]
		}
	}
	return pairs, isRough
}

// PairByPosition pairs the leftovers between two pairs by their position.
func PairByPosition(pairs []Pair) []Pair {
	same := func(int) bool { return true }
	pairs, _ = Refine(pairs, same, same) // never rough, since all the keys are equal
	return pairs
}
