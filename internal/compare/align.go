package compare

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// window bounds the work of one alignment, which is quadratic at worst. Longer sequences are aligned
// a window at a time: always correctly, and minimally unless more than half a window was inserted or
// moved at one place. Anchors find the way past such a place, unless all the items there repeat.
const window = 2048

// A Pair is an index into each sequence. Either may be None.
type Pair struct{ A, B int }

// IsMatch reports whether the pair has an item of both sequences.
func (p Pair) IsMatch() bool { return p.A != None && p.B != None }

// None stands for the partner of an item that only one sequence has.
const None = -1

// Align returns every index of a and of b, in order, with equal items paired.
func Align[T comparable](a, b []T) []Pair {
	sharedA, sharedB := shared(a, b), shared(b, a)
	pairs := alignBetween(nil, a, b, sharedA, sharedB)
	matches := len(a) + len(b) - len(pairs)
	longest := max(len(sharedA), len(sharedB))
	if longest <= window || longest-matches < window/2 {
		return pairs
	}
	// Anchors mislead where a rare item moved past many repeated ones, so the better alignment counts.
	if anchored := alignBetween(anchors(a, b, sharedA, sharedB), a, b, sharedA, sharedB); len(anchored) < len(pairs) {
		return anchored
	}
	return pairs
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

// Refine pairs more items: between two pairs, it aligns the leftovers by another key.
func Refine[T comparable](pairs []Pair, keyA, keyB func(index int) T) []Pair {
	refined := make([]Pair, 0, len(pairs))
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
		refined = append(refined, alignLeftovers(pairs[:leftovers], keyA, keyB)...)
		pairs = pairs[leftovers:]
	}
	return refined
}

func alignLeftovers[T comparable](leftovers []Pair, keyA, keyB func(index int) T) []Pair {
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
	pairs := Align(keysA, keysB)
	for i, p := range pairs {
		if p.A != None {
			pairs[i].A = indexesA[p.A]
		}
		if p.B != None {
			pairs[i].B = indexesB[p.B]
		}
	}
	return pairs
}

// PairByPosition pairs the leftovers between two pairs by their position.
func PairByPosition(pairs []Pair) []Pair {
	same := func(int) bool { return true }
	return Refine(pairs, same, same)
}
