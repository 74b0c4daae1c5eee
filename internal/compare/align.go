package compare

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// window bounds the work of one alignment, which is quadratic at worst. Longer
// sequences are aligned a window at a time: always correctly, and minimally
// unless more than half a window was inserted at one place.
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
	var pairs []Pair
	nextA, nextB := 0, 0
	fillUpTo := func(endA, endB int) {
		for ; nextA < endA; nextA++ {
			pairs = append(pairs, Pair{nextA, None})
		}
		for ; nextB < endB; nextB++ {
			pairs = append(pairs, Pair{None, nextB})
		}
	}
	for len(sharedA) > 0 && len(sharedB) > 0 {
		matches := []Pair{{0, 0}}
		if a[sharedA[0]] != b[sharedB[0]] {
			matches = matchWindow(a, b, sharedA, sharedB)
		}
		// If nothing in the window matches, half of it is skipped.
		used := Pair{min(len(sharedA), window/2) - 1, min(len(sharedB), window/2) - 1}
		for _, match := range matches {
			fillUpTo(sharedA[match.A], sharedB[match.B])
			pairs = append(pairs, Pair{nextA, nextB})
			nextA++
			nextB++
			used = match
		}
		sharedA, sharedB = sharedA[used.A+1:], sharedB[used.B+1:]
	}
	fillUpTo(len(a), len(b))
	return pairs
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
