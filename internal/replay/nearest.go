package replay

import (
	"cmp"
	"fmt"
	"math"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// A nearMiss is a recorded call with the same label and other params.
type nearMiss struct {
	nearness
	group   group
	call    *tape.Call
	changes []compare.Change
}

func (n nearMiss) String() string {
	where := n.changes[0].Path.String()
	if len(n.changes) > 1 {
		where += fmt.Sprintf(" and %d more", len(n.changes)-1)
	}
	return fmt.Sprintf("call %d (%s), which differs at %s", n.call.N, n.call.Label, where)
}

// nearness ranks recordings: the least distance, then a success, then the least used, then the first.
type nearness struct {
	compare.Distance
	isError bool
	uses    int
	first   *entry
}

func (n nearness) isBefore(other nearness) bool {
	return cmp.Or(
		n.Compare(other.Distance),
		oneIf(n.isError)-oneIf(other.isError),
		n.uses-other.uses,
		byRecordedOrder(n.first, other.first),
	) < 0
}

// nearest returns the most similar recorded call with the request's label, or nil.
func (c *Client) nearest(r request) (*nearMiss, error) {
	views, err := c.server.viewsFor(r, underRules)
	if err != nil {
		return nil, err
	}
	search := &nearestSearch{Client: c, live: r, compared: map[*entry]bool{}}
	for _, v := range views {
		search.view = v
		if err := cmp.Or(v.search(r, search), search.err); err != nil {
			return nil, err
		}
	}
	return search.best, nil
}

// A nearestSearch compares a request with the recordings that could be nearer than the best so far.
type nearestSearch struct {
	*Client
	live     request
	view     *view
	compared map[*entry]bool
	best     *nearMiss
	err      error
}

func (s *nearestSearch) Wants(d compare.Distance) bool {
	return s.err == nil && (s.best == nil || d.Compare(s.best.Distance) <= 0)
}

func (s *nearestSearch) Consider(numbers []int32, least compare.Distance) {
	favorite := s.leastUsed(numbers)
	s.try(favorite, least)
	if !s.mayBeBest(favorite, least) {
		return // then no other can be
	}
	for _, number := range numbers {
		s.try(s.view.groups[number], least)
	}
}

func (s *nearestSearch) rank(g group, d compare.Distance) nearness {
	return nearness{d, s.view.answer.status.IsError(), s.approximateUses[g[0]], g[0]}
}

func (s *nearestSearch) mayBeBest(g group, d compare.Distance) bool {
	return s.err == nil && (s.best == nil || s.rank(g, d).isBefore(s.best.nearness))
}

func (s *nearestSearch) try(g group, least compare.Distance) {
	if !s.mayBeBest(g, least) || s.compared[g[0]] {
		return
	}
	s.compared[g[0]] = true
	call, changes, err := s.view.difference(g[0], s.live)
	if err != nil {
		s.err = err
		return
	}
	if d := compare.DistanceOf(changes); s.mayBeBest(g, d) {
		s.best = &nearMiss{s.rank(g, d), g, call, changes}
	}
}

// A turn is a client's position in a list of equally near recordings, which take turns to answer.
// Each recording has answered at least uses times, and those before next more often than that.
type turn struct{ next, uses int }

// A listID tells apart the lists that an index offers.
type listID struct {
	first  *int32
	length int
}

// leastUsed returns the first of the groups that have given the fewest approximate answers.
func (s *nearestSearch) leastUsed(numbers []int32) group {
	id := listID{&numbers[0], len(numbers)}
	usesAt := func(i int) int { return s.approximateUses[s.view.groups[numbers[i]][0]] }
	t := s.turns[id]
	for t.next < len(numbers) && usesAt(t.next) > t.uses {
		t.next++
	}
	if t.next == len(numbers) {
		t.uses = math.MaxInt
		for i := range numbers {
			if usesAt(i) < t.uses {
				t = turn{i, usesAt(i)}
			}
		}
	}
	if len(numbers) > fewEntries {
		s.turns[id] = t
	}
	return s.view.groups[numbers[t.next]]
}
