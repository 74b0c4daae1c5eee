package drive

import (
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

	// These are made only if a live request is not the one that is due next.
	byHash    map[uint64][]*tape.Call
	wildcards []*tape.Call // no hash can find them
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
	if next != nil && r.isEqual(next, live) {
		return next
	}
	if e.byHash == nil {
		r.index(e)
	}
	if equal := r.findByHash(e, live); equal != nil {
		return equal
	}
	if equal := r.findAmongWildcards(e, live); equal != nil {
		return equal
	}
	return next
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
	e.byHash = map[uint64][]*tape.Call{}
	for _, recorded := range e.all {
		if request, err := r.comparer.Request(recorded); err == nil {
			hash := request.Hash()
			e.byHash[hash] = append(e.byHash[hash], recorded)
		}
		if subst.HasPlaceholder(recorded.Params) || subst.MayBeCut(recorded.Params) {
			e.wildcards = append(e.wildcards, recorded)
		}
	}
}

func (r *run) findByHash(e *expected, live *tape.Call) *tape.Call {
	toRecorded := compare.Comparer{Table: r.comparer.Table.Inverse()}
	for _, form := range []*tape.Call{toRecorded.Translate(live), live} {
		request, err := r.comparer.Request(form)
		if err != nil {
			return nil // the comparison reports it
		}
		hash := request.Hash()
		equals := e.byHash[hash]
		if len(equals) == 0 {
			continue
		}
		first := firstLeft(&equals, r.isUsed)
		e.byHash[hash] = equals
		if first != nil {
			return first
		}
	}
	return nil
}

// findAmongWildcards compares a live request with those of the calls that have been sent and have not ended.
func (r *run) findAmongWildcards(e *expected, live *tape.Call) *tape.Call {
	firstLeft(&e.wildcards, r.isOver)
	for _, recorded := range e.wildcards {
		if r.isOfLaterCall(recorded) {
			break
		}
		if !r.isUsed(recorded) && r.isEqual(recorded, live) {
			return recorded
		}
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
