package drive

import (
	"cmp"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// expected holds the server's recorded requests of one method, in the order of
// the tape. Those that can serve no more are dropped from the front of each list.
type expected struct {
	all []*tape.Call
	due []*tape.Call
	// lastReplied is the last one that the client replied to.
	lastReplied *tape.Call

	// These are made when a live request is not plainly the one that is due next.
	index  *compare.Index
	groups []equalRequests // by their number in the index
}

// equalRequests are recordings of one request.
type equalRequests struct {
	calls []*tape.Call
	compare.Precision
}

func expectedByMethod(requests []*tape.Call) map[string]*expected {
	byMethod := map[string]*expected{}
	for _, request := range requests {
		if byMethod[request.Method] == nil {
			byMethod[request.Method] = &expected{}
		}
		e := byMethod[request.Method]
		e.all = append(e.all, request)
		e.due = e.all
		if request.Answer.Msg != nil {
			e.lastReplied = request
		}
	}
	return byMethod
}

// findUnused returns the recorded request that a live one repeats, or nil. It prefers
// one with the same params, since requests that overlap may come in any order.
func (r *run) findUnused(live *tape.Call) *tape.Call {
	e := r.expected[live.Method]
	if e == nil {
		return nil
	}
	next := firstLeft(&e.due, r.isOver)
	if next != nil && !mayHaveWildcard(next) && r.isEqual(next, live) {
		return next
	}
	return cmp.Or(r.findEqual(e, live), next)
}

func mayHaveWildcard(request *tape.Call) bool {
	return subst.HasPlaceholder(request.Params) || subst.MayBeCut(request.Params)
}

// firstLeft drops the calls that are done from the front of a list, and returns the next one, or nil.
func firstLeft(calls *[]*tape.Call, isDone func(*tape.Call) bool) *tape.Call {
	i := slices.IndexFunc(*calls, func(call *tape.Call) bool { return !isDone(call) })
	if i < 0 {
		*calls = nil
		return nil
	}
	*calls = (*calls)[i:]
	return (*calls)[0]
}

func (r *run) index(e *expected) {
	e.index = &compare.Index{}
	for _, recorded := range e.all {
		outline, err := r.comparer.Outline(recorded)
		if err != nil {
			continue // the comparison reports it
		}
		number := e.index.Add(outline)
		if number == len(e.groups) {
			e.groups = append(e.groups, equalRequests{Precision: outline.Precision()})
		}
		e.groups[number].calls = append(e.groups[number].calls, recorded)
	}
}

// findEqual returns an unused recording that equals a live request, or nil.
func (r *run) findEqual(e *expected, live *tape.Call) *tape.Call {
	if e.index == nil {
		r.index(e)
	}
	toRecorded := compare.Comparer{Table: r.comparer.Table.Inverse()}
	search := &equalSearch{run: r, groups: e.groups, live: live}
	for _, form := range slices.Compact([]*tape.Call{toRecorded.Translate(live), live}) {
		if outline, err := r.comparer.Outline(form); err == nil {
			e.index.Search(outline, search)
		}
	}
	return search.best.call
}

// An equalSearch finds the best of the recordings that equal a live request.
type equalSearch struct {
	*run
	groups []equalRequests
	live   *tape.Call
	best   candidate
}

type candidate struct {
	call *tape.Call
	// isDue means that the call during which it was recorded is in progress.
	isDue    bool
	literals int32
}

// isBetter prefers a recording that is due, then one with more literal values, then the first.
func (c candidate) isBetter(other candidate) bool {
	switch {
	case other.call == nil:
		return true
	case c.isDue != other.isDue:
		return c.isDue
	case c.literals != other.literals:
		return c.literals > other.literals
	}
	return c.call.N < other.call.N
}

func (s *equalSearch) Wants(d compare.Distance) bool { return d.Changes == 0 }

func (s *equalSearch) Consider(numbers []int32, _ compare.Distance) {
	for _, number := range numbers {
		g := &s.groups[number]
		recorded := s.firstUsable(g)
		if recorded == nil {
			continue
		}
		c := candidate{call: recorded, isDue: !s.isOver(recorded) && !s.isOfLaterCall(recorded), literals: g.Literals}
		if c.isBetter(s.best) && s.isEqual(recorded, s.live) {
			s.best = c
		}
	}
}

// firstUsable returns a group's next recording, or nil. A placeholder
// fits many requests, so its recording serves only during its own call.
func (r *run) firstUsable(g *equalRequests) *tape.Call {
	if !g.HasWildcard {
		return firstLeft(&g.calls, r.isUsed)
	}
	if first := firstLeft(&g.calls, r.isOver); first != nil && !r.isOfLaterCall(first) {
		return first
	}
	return nil
}

func (r *run) isEqual(recorded, live *tape.Call) bool {
	changes, err := r.comparer.Requests(recorded, live)
	return err == nil && len(changes) == 0
}

func (r *run) isUsed(request *tape.Call) bool { return r.byRecorded[request] != nil }

// isOver reports whether a recorded request has been made again, or its parent call has ended or could not be sent.
func (r *run) isOver(request *tape.Call) bool {
	if r.isUsed(request) {
		return true
	}
	parent := r.parentOf(request)
	if parent == nil {
		return false
	}
	return parent.Live == nil || (parent.Live.Ended() && !mustPollAgain(parent))
}

// isOfLaterCall reports whether a recorded request belongs to a call that is yet to be sent.
func (r *run) isOfLaterCall(request *tape.Call) bool {
	return request.Parent != 0 && r.parentOf(request) == nil && r.plan.wanted[request]
}

// parentOf returns the result of the call during which the server made a recorded request, or nil.
func (r *run) parentOf(request *tape.Call) *Result { return r.byNumber[request.Parent] }
