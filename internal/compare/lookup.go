package compare

import (
	"cmp"
	"slices"
	"sort"
)

// These limits only choose between looking up and going through a set. They change no result.
const (
	// fewRequests is the size of a set that is quicker to go through than to divide.
	fewRequests = 4
	// subsetRoom is how many times the size of an Index its subsets may take.
	subsetRoom = 8
)

// A requestSet is some requests of one shape. It is indexed when it is first divided.
type requestSet struct {
	numbers  []int32   // ascending
	postings []posting // by feature, and then by number
	subsets  map[feature]*requestSet
}

// A posting says that a request has a feature.
type posting struct {
	feature feature
	number  int32
}

// postingsOf returns the postings of one feature in a set.
func (x *Index) postingsOf(set *requestSet, f feature) []posting {
	if set.postings == nil {
		x.indexSet(set)
	}
	start := sort.Search(len(set.postings), func(i int) bool { return set.postings[i].feature >= f })
	end := sort.Search(len(set.postings), func(i int) bool { return set.postings[i].feature > f })
	return set.postings[start:end]
}

func (x *Index) indexSet(set *requestSet) {
	size := 0
	for _, number := range set.numbers {
		size += len(x.features[number])
	}
	x.room -= size
	set.postings = make([]posting, 0, size)
	for _, number := range set.numbers {
		for _, f := range x.features[number] {
			set.postings = append(set.postings, posting{f, number})
		}
	}
	slices.SortFunc(set.postings, func(a, b posting) int {
		return cmp.Or(cmp.Compare(a.feature, b.feature), cmp.Compare(a.number, b.number))
	})
}

// subset returns the requests of a set that have a feature: the set itself if all do, and nil if none does.
func (x *Index) subset(set *requestSet, f feature) *requestSet {
	if known := set.subsets[f]; known != nil {
		return known
	}
	postings := x.postingsOf(set, f)
	switch len(postings) {
	case 0:
		return nil
	case len(set.numbers):
		return set
	}
	subset := &requestSet{numbers: make([]int32, len(postings))}
	for i, p := range postings {
		subset.numbers[i] = p.number
	}
	if len(postings) > fewRequests {
		if set.subsets == nil {
			set.subsets = map[feature]*requestSet{}
		}
		set.subsets[f] = subset
	}
	return subset
}

// A lookup puts the questions of one estimate to one set of requests.
type lookup struct {
	*Index
	search    Search
	requests  *requestSet
	least     Distance
	questions []question
	// steps is how much more dividing may cost, before going through the whole set is cheaper.
	steps int
}

// appendLookup adds a lookup, unless the search wants nothing that it could find.
func (x *Index) appendLookup(lookups []*lookup, s Search, set *requestSet, e estimate) []*lookup {
	if !s.Wants(e.least) {
		return lookups
	}
	l := &lookup{Index: x, search: s, requests: set, least: e.least, steps: 2 * len(set.numbers)}
	type countedQuestion struct {
		question
		holders int
	}
	var open []countedQuestion
	for _, q := range e.questions {
		holders, most := 0, 0
		for _, answer := range q.answers {
			count := len(x.postingsOf(set, answer))
			holders += count
			most = max(most, count)
		}
		if holders == 0 {
			l.least = l.least.plus(1, q.inState)
		} else if most < len(set.numbers) {
			open = append(open, countedQuestion{q, holders})
		}
	}
	// The rarest value comes first, since it leaves the fewest requests.
	slices.SortStableFunc(open, func(a, b countedQuestion) int { return a.holders - b.holders })
	for _, q := range open {
		l.questions = append(l.questions, q.question)
	}
	return append(lookups, l)
}

func (l *lookup) run() {
	l.divide(l.requests, l.questions, l.least)
	if l.steps < 0 {
		l.goThrough(l.requests, l.questions, l.least)
	}
}

// divide follows first the requests that answer the next question, and then all of them, at the cost of one change.
func (l *lookup) divide(set *requestSet, questions []question, least Distance) {
	if l.steps < 0 || !l.search.Wants(least) {
		return
	}
	l.steps--
	if len(questions) == 0 {
		l.search.Consider(set.numbers, least)
		return
	}
	isOutOfRoom := set.postings == nil && l.room <= 0
	if len(set.numbers) <= fewRequests || isOutOfRoom {
		l.steps -= len(set.numbers)
		l.goThrough(set, questions, least)
		return
	}
	for _, answer := range questions[0].answers {
		subset := l.subset(set, answer)
		if subset != nil {
			l.divide(subset, questions[1:], least)
		}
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
			if !slices.ContainsFunc(q.answers, has) {
				distance = distance.plus(1, q.inState)
			}
		}
		if l.search.Wants(distance) {
			l.search.Consider(set.numbers[i:i+1], distance)
		}
	}
}
