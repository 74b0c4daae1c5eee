package compare

import (
	"math"
	"slices"
)

// fewShapes is how many shapes an Index searches one by one before it merges any.
const fewShapes = 8

// An Index finds the recorded requests that are equal or near to a live one, without comparing it to each.
//
// It sorts requests by shape: their keys and the lengths of their lists. Within a shape, a request's
// distance depends on which of the live values it has, so it is found by looking those values up.
// The zero value is empty. Add all requests before the first Search. It is not safe for concurrent use.
type Index struct {
	features [][]feature // of each request, by its number
	patterns Patterns
	shapes   []*shape

	// Before the first search:
	numbers map[uint64]int32 // by an outline's identity
	byShape map[uint64]*shape

	// From the first search on:
	byRareKey map[uint64][]*shape // by the key's path
	isReady   bool
	room      int // how many more numbers may be kept in subsets
}

// A shape is the requests whose outlines differ only in their leaves.
type shape struct {
	outline  *Outline
	requests requestSet
	postings *postings // made when it is first searched
}

// A Search judges the requests that an Index offers it.
type Search interface {
	// Wants reports whether a request at this distance could be of use.
	Wants(Distance) bool
	// Consider gets the numbers of some requests, ascending. Each request that is wanted comes at least once
	// with a distance that is at most its real one, and usually equal. The slice is never changed.
	Consider(numbers []int32, least Distance)
}

// Add adds a recorded request, and returns its number. Numbers count from 0, and equal outlines share one.
func (x *Index) Add(o *Outline) int {
	if x.numbers == nil {
		x.numbers = map[uint64]int32{}
		x.byShape = map[uint64]*shape{}
	}
	identity := o.identity()
	if number, found := x.numbers[identity]; found {
		return int(number)
	}
	number := int32(len(x.features))
	x.numbers[identity] = number
	x.features = append(x.features, o.features())
	o.walk(func(node *Outline) {
		if node.pattern != "" {
			x.patterns.Add(node.pattern)
		}
	})
	x.addToShape(o, number)
	return int(number)
}

func (x *Index) addToShape(o *Outline, numbers ...int32) {
	key := o.shape()
	s := x.byShape[key]
	if s == nil {
		s = &shape{outline: o}
		x.byShape[key] = s
		x.shapes = append(x.shapes, s)
	}
	s.requests.numbers = append(s.requests.numbers, numbers...)
}

// prepare ends the adding of requests.
func (x *Index) prepare() {
	if len(x.shapes) > fewShapes {
		x.mergeShapes()
	}
	for _, features := range x.features {
		x.room += subsetRoom * len(features)
	}
	x.numbers = nil
	x.byShape = nil
	x.isReady = true
}

// mergeShapes is for keys that are data, as in {"files":{"a.txt":1}}, which give each request its own shape.
// A merged shape only counts its rare keys. A live request that has such a key finds the exact shape by it.
func (x *Index) mergeShapes() {
	holders := map[uint64]int{}
	for _, s := range x.shapes {
		s.outline.walk(func(node *Outline) { holders[node.path] += len(s.requests.numbers) })
	}
	mostHolders := int(math.Sqrt(float64(len(x.features))))
	exact := x.shapes
	x.shapes = nil
	x.byShape = map[uint64]*shape{}
	x.byRareKey = map[uint64][]*shape{}
	for _, s := range exact {
		merged := s.outline.without(func(member *Outline) bool {
			isRare := holders[member.path] <= mostHolders
			if isRare {
				x.byRareKey[member.path] = append(x.byRareKey[member.path], s)
			}
			return isRare
		})
		x.addToShape(merged, s.requests.numbers...)
	}
	for _, s := range x.shapes {
		slices.Sort(s.requests.numbers)
	}
}

// without returns a copy of the outline in which some members of objects are only counted.
func (o *Outline) without(leaveOut func(member *Outline) bool) *Outline {
	rest := *o
	rest.children = nil
	for _, child := range o.children {
		canBeCounted := o.kind == objectKind && child.inState == o.inState
		switch {
		case !canBeCounted || !leaveOut(child):
			rest.children = append(rest.children, child.without(leaveOut))
		case child.kind != ignoredKind:
			rest.unnamed++
		}
	}
	return &rest
}

// Search offers s the recorded requests that it wants, the likely nearest first.
func (x *Index) Search(o *Outline, s Search) {
	if !x.isReady {
		x.prepare()
	}
	live := &liveRequest{o, &x.patterns, map[*Outline][]uint64{}, map[*Outline][]feature{}}
	var lookups []lookup
	for _, shape := range x.shapesFor(o) {
		first := estimate{live: live}
		first.values(shape.outline, o)
		if s.Wants(first.least) {
			lookups = append(lookups, x.newLookup(s, shape, first))
		}
		if len(first.anchors) == 0 {
			continue
		}
		second := estimate{live: live, shifted: true}
		second.values(shape.outline, o)
		if !s.Wants(second.least) {
			continue
		}
		l := x.newLookup(s, shape, second)
		for _, set := range x.setsWithAny(shape, first.anchors) {
			l.requests = set
			lookups = append(lookups, l)
		}
	}
	slices.SortStableFunc(lookups, func(a, b lookup) int { return a.least.Compare(b.least) })
	for _, l := range lookups {
		l.run()
	}
}

// shapesFor returns the exact shapes that share a rare key with a live request, and then all the others.
func (x *Index) shapesFor(live *Outline) []*shape {
	var shapes []*shape
	seen := map[*shape]bool{}
	live.walk(func(node *Outline) {
		for _, s := range x.byRareKey[node.path] {
			if !seen[s] {
				seen[s] = true
				shapes = append(shapes, s)
			}
		}
	})
	return append(shapes, x.shapes...)
}

// setsWithAny returns subsets that together hold the requests with any of the features.
func (x *Index) setsWithAny(s *shape, features []feature) []*requestSet {
	all := &s.requests
	var sets []*requestSet
	total := 0
	for _, f := range features {
		if set := x.subset(s, all, f); len(set.numbers) > 0 {
			sets = append(sets, set)
			total += len(set.numbers)
		}
		if total >= len(all.numbers) {
			return []*requestSet{all} // one search is no more work
		}
	}
	return sets
}
