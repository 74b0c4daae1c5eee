package compare

import "slices"

// fewRepeats is how many equal partners an item may have on average, for all of them to be tried.
const fewRepeats = 8

// itemCounts says how often each item occurs in two sequences.
type itemCounts[T comparable] map[T]struct{ inA, inB int32 }

func countItems[T comparable](a, b []T, indexesA, indexesB []int) itemCounts[T] {
	counts := itemCounts[T]{}
	for _, i := range indexesA {
		count := counts[a[i]]
		count.inA++
		counts[a[i]] = count
	}
	for _, i := range indexesB {
		count := counts[b[i]]
		count.inB++
		counts[b[i]] = count
	}
	return counts
}

func (c itemCounts[T]) isUnique(item T) bool { return c[item].inA == 1 && c[item].inB == 1 }

// equalPairs returns in how many ways an item of one sequence can be paired with an equal one of the other.
func (c itemCounts[T]) equalPairs() (total int) {
	for _, count := range c {
		total += int(count.inA) * int(count.inB)
	}
	return total
}

// mostMatches returns a number of pairs that no alignment can exceed.
func (c itemCounts[T]) mostMatches() (total int) {
	for _, count := range c {
		total += int(min(count.inA, count.inB))
	}
	return total
}

// anchors returns a longest common subsequence of the items that are wanted, by the method of Hunt
// and Szymanski. It looks only at the given indexes, and each pair is a place in those two lists.
func anchors[T comparable](a, b []T, indexesA, indexesB []int, wanted func(T) bool) []Pair {
	// The places of each item of b form a chain, from its last place back.
	last := map[T]int{}
	previous := make([]int, len(indexesB))
	for place, i := range indexesB {
		previous[place] = None
		if earlier, found := last[b[i]]; found {
			previous[place] = earlier
		}
		last[b[i]] = place
	}
	// B falls among the pairs of one item, so a rising subsequence has at most one of them.
	equal := make([]Pair, 0, len(indexesA))
	for placeA, i := range indexesA {
		if !wanted(a[i]) {
			continue
		}
		for placeB := last[a[i]]; placeB != None; placeB = previous[placeB] {
			equal = append(equal, Pair{placeA, placeB})
		}
	}
	return longestRising(equal)
}

// longestRising returns a longest subsequence of pairs in which B rises.
func longestRising(pairs []Pair) []Pair {
	var ends []int // for each length, the pair with the lowest B that ends a subsequence of it
	before := make([]int, len(pairs))
	for i, p := range pairs {
		length, isTaken := slices.BinarySearchFunc(ends, p.B, func(end, b int) int { return pairs[end].B - b })
		if isTaken {
			continue // of equal items, the earlier one is paired
		}
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	rising := make([]Pair, len(ends))
	last := ends[len(ends)-1]
	for i := range slices.Backward(rising) {
		rising[i] = pairs[last]
		last = before[last]
	}
	return rising
}
