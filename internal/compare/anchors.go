package compare

import "slices"

// anchors returns the most items that occur once in each sequence and keep their order, as patience
// diff does. It looks only at the given indexes, and each pair is a place in those two lists.
func anchors[T comparable](a, b []T, indexesA, indexesB []int) []Pair {
	inA, inB := onlyPlaces(a, indexesA), onlyPlaces(b, indexesB)
	var unique []Pair
	for placeA, i := range indexesA {
		if placeB, ok := inB[a[i]]; ok && placeB != None && inA[a[i]] != None {
			unique = append(unique, Pair{placeA, placeB})
		}
	}
	return longestRising(unique)
}

// onlyPlaces returns each item's place among the indexes, or None if it has several.
func onlyPlaces[T comparable](items []T, indexes []int) map[T]int {
	places := map[T]int{}
	for place, i := range indexes {
		if _, again := places[items[i]]; again {
			place = None
		}
		places[items[i]] = place
	}
	return places
}

// longestRising returns a longest subsequence of pairs in which B rises.
func longestRising(pairs []Pair) []Pair {
	var ends []int // for each length, the pair with the lowest B that ends a subsequence of it
	before := make([]int, len(pairs))
	for i, p := range pairs {
		length, _ := slices.BinarySearchFunc(ends, p.B, func(end, b int) int { return pairs[end].B - b })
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
