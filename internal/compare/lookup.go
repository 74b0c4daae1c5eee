package compare

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// These limits only choose between looking up and going through a set. They change no result.
const (
	// fewRequests is the size of a set that is quicker to go through than to divide.
	fewRequests = 4
	// subsetRoom is how many numbers the subsets of an Index may hold, for each feature of its requests.
	subsetRoom = 16
	// subsetOverhead is the size of an empty subset, in numbers.
	subsetOverhead = 16
)

// A requestSet is some requests of one shape.
type requestSet struct {
	numbers []int32 // ascending
	subsets map[feature]*requestSet
}

// postings lists the features of a shape's requests, sorted, each beside the number of a request that has it.
type postings struct {
	features []feature
	numbers  []int32
}

// holders returns the numbers of a shape's requests that have a feature, ascending.
func (x *Index) holders(s *shape, f feature) []int32 {
	if s.postings == nil {
		s.postings = x.postingsOf(s.requests.numbers)
	}
	features := s.postings.features
	start, _ := slices.BinarySearch(features, f)
	end := sort.Search(len(features), func(i int) bool { return features[i] > f })
	return s.postings.numbers[start:end]
}

func (x *Index) postingsOf(numbers []int32) *postings {
	type posting struct {
		feature feature
		number  int32
	}
	var all []posting
	for _, number := range numbers {
		for _, f := range x.features[number] {
			all = append(all, posting{f, number})
		}
	}
	slices.SortFunc(all, func(a, b posting) int {
		return cmp.Or(cmp.Compare(a.feature, b.feature), cmp.Compare(a.number, b.number))
	})
	sorted := &postings{make([]feature, len(all)), make([]int32, len(all))}
	for i, p := range all {
		sorted.features[i] = p.feature
		sorted.numbers[i] = p.number
	}
	return sorted
}

// subset returns the requests of a set that have a feature. It is the set itself if they all do.
func (x *Index) subset(s *shape, set *requestSet, f feature) *requestSet {
	if known := set.subsets[f]; known != nil {
		return known
	}
	holders := x.holders(s, f)
	subset := &requestSet{numbers: holders}
	if set != &s.requests {
		subset.numbers = intersect(holders, set.numbers)
	}
	size := len(subset.numbers)
	if size == len(set.numbers) {
		subset = set
	}
	if min(len(holders), len(set.numbers)) > fewRequests {
		if set.subsets == nil {
			set.subsets = map[feature]*requestSet{}
		}
		set.subsets[f] = subset
		x.room -= subsetOverhead + size
	}
	return subset
}

// intersect returns the numbers that two ascending lists share.
func intersect(a, b []int32) (shared []int32) {
	if len(a) > len(b) {
		a, b = b, a
	}
	for _, number := range a {
		i, found := slices.BinarySearch(b, number)
		if found {
			shared = append(shared, number)
		}
		b = b[i:]
	}
	return shared
}

// A lookup puts the questions of one estimate to one set of requests.
type lookup struct {
	*Index
	search    Search
	shape     *shape
	requests  *requestSet
	least     Distance
	questions []question
	// steps is how much more dividing may cost, before going through the whole set is cheaper.
	steps int
}

// newLookup returns a lookup of all a shape's requests, without the questions that all or none of them answer.
func (x *Index) newLookup(search Search, s *shape, e estimate) lookup {
	l := lookup{Index: x, search: search, shape: s, requests: &s.requests, least: e.least}
	size := len(s.requests.numbers)
	for _, q := range e.questions {
		total, most := 0, 0
		for _, answer := range q.answers {
			count := len(x.holders(s, answer))
			total += count
			most = max(most, count)
		}
		if total == 0 {
			l.least = l.least.plus(1, q.inState)
		} else if most < size {
			// It is rounded so that similar requests ask in the same order, and find the same subsets.
			q.rarity = int(math.Log(float64(size) / float64(total)))
			l.questions = append(l.questions, q)
		}
	}
	// The rarest value comes first, since it leaves the fewest requests.
	slices.SortStableFunc(l.questions, func(a, b question) int { return b.rarity - a.rarity })
	return l
}

func (l *lookup) run() {
	l.steps = len(l.requests.numbers)
	l.divide(l.requests, l.questions, l.least)
	if l.steps < 0 {
		l.goThrough(l.requests, l.questions, l.least)
	}
}

// divide searches the requests that answer the next question. It then searches the whole
// set with that question counted as one change, if requests so far away are still wanted.
func (l *lookup) divide(set *requestSet, questions []question, least Distance) {
	if l.steps < 0 || len(set.numbers) == 0 || !l.search.Wants(least) {
		return
	}
	l.steps--
	if len(questions) == 0 {
		l.search.Consider(set.numbers, least)
		return
	}
	isNew := func(f feature) bool { return set.subsets[f] == nil && len(l.holders(l.shape, f)) > fewRequests }
	isOutOfRoom := l.room <= 0 && slices.ContainsFunc(questions[0].answers, isNew)
	if len(set.numbers) <= fewRequests || isOutOfRoom {
		l.steps -= len(set.numbers)
		l.goThrough(set, questions, least)
		return
	}
	for _, answer := range questions[0].answers {
		subset := l.subset(l.shape, set, answer)
		l.divide(subset, questions[1:], least)
		if subset == set {
			return
		}
	}
	l.divide(set, questions[1:], least.plus(1, questions[0].inState))
}

// goThrough puts the questions to each request of a set.
func (l *lookup) goThrough(set *requestSet, questions []question, least Distance) {
	for i, number := range set.numbers {
		has := func(f feature) bool {
			_, found := slices.BinarySearch(l.features[number], f)
			return found
		}
		distance := least
		for _, q := range questions {
			if slices.ContainsFunc(q.answers, has) {
				continue
			}
			distance = distance.plus(1, q.inState)
			if !l.search.Wants(distance) {
				break
			}
		}
		if l.search.Wants(distance) {
			l.search.Consider(set.numbers[i:i+1], distance)
		}
	}
}
