package tape

import (
	"container/heap"
	"slices"
)

// A relatedSet holds the related messages of a client's call that is in flight over stdio.
// Most are there by a guess, so they are kept apart by where they may still move.
type relatedSet struct {
	certain   []relatedPart // progress and cancellations, which name their call
	guesses   []relatedPart // logs and the like, and the server's requests that have ended
	questions *questions
}

type relatedPart struct {
	Part
	order int // in which the Pairer got it
}

// questions are the server's unanswered requests during one call. They move together.
type questions struct {
	owner *Call
	parts map[*Call]relatedPart
}

// relate attaches a message to its owner, if it has one. Certain means that the message names the owner.
func (p *Pairer) relate(c *conversation, owner *Call, part Part, certain bool) {
	if owner == nil {
		return
	}
	if part.Role == Request {
		part.Call.Parent = owner.N
	}
	if !p.KeepRelated {
		return
	}
	owner.Related = append(owner.Related, part)
	if owner.ended || !takesGuesses(owner) {
		return
	}

	p.relatedCount++
	related := relatedPart{part, p.relatedCount}
	set := relatedSetOf(owner)
	switch {
	case certain:
		set.certain = append(set.certain, related)
	case part.Role == Request:
		if set.questions == nil {
			set.questions = &questions{owner: owner, parts: map[*Call]relatedPart{}}
		}
		set.questions.add(related)
	default:
		c.addGuess(owner, related)
	}
}

// takesGuesses reports whether call is a client's over stdio. Over HTTP the exchange leaves no doubt.
func takesGuesses(call *Call) bool {
	return call.From == Client && call.pairing != nil && call.pairing.exchange == 0
}

func relatedSetOf(call *Call) *relatedSet {
	if call.pairing.related == nil {
		call.pairing.related = &relatedSet{}
	}
	return call.pairing.related
}

func (q *questions) add(request relatedPart) {
	q.parts[request.Call] = request
	request.Call.pairing.askedIn = q
}

func (c *conversation) addGuess(owner *Call, part relatedPart) {
	set := relatedSetOf(owner)
	if len(set.guesses) == 0 {
		heap.Push(&c.withGuesses, owner)
	}
	set.guesses = append(set.guesses, part)
}

// settleRelated corrects the guesses of likelyOwner when a call is answered. Suppose
// that calls 1, 2 and 3 are in flight over stdio, and call 2 is answered first:
//
//   - A log message that was attached to call 3 moves to call 2, because a server
//     usually logs about the call that it answers next.
//   - An unanswered request of the server that was attached to call 2 moves to
//     call 1, because call 2 finished without that answer.
func (c *conversation) settleRelated(answered *Call) {
	for len(c.withGuesses) > 0 && c.withGuesses[0].N >= answered.N {
		other := heap.Pop(&c.withGuesses).(*Call)
		if other == answered || other.ended {
			continue
		}
		from, to := relatedSetOf(other), relatedSetOf(answered)
		to.guesses = append(to.guesses, from.guesses...)
		from.guesses = nil
	}
	if older := workingBefore(answered); older != nil && answered.pairing.related != nil {
		moveQuestions(answered, older)
	}
}

// moveQuestions copies the smaller of two calls' sets into the larger, so that passing
// many questions through many calls stays cheap. Their Parent is set when they end.
func moveQuestions(from, to *Call) {
	larger := from.pairing.related.questions
	if larger == nil {
		return
	}
	from.pairing.related.questions = nil
	if smaller := relatedSetOf(to).questions; smaller != nil {
		if len(smaller.parts) > len(larger.parts) {
			smaller, larger = larger, smaller
		}
		for _, request := range smaller.parts {
			larger.add(request)
		}
	}
	larger.owner = to
	relatedSetOf(to).questions = larger
}

// closeRelated gives a call that ends its final Related or, for a server's request, its Parent.
func (c *conversation) closeRelated(call *Call) {
	if q := call.pairing.askedIn; q != nil {
		call.Parent = q.owner.N
		c.addGuess(q.owner, q.parts[call])
		delete(q.parts, call)
		call.pairing.askedIn = nil
	}
	set := call.pairing.related
	if set == nil {
		return
	}
	call.pairing.related = nil
	parts := slices.Concat(set.certain, set.guesses)
	if set.questions != nil {
		for request, part := range set.questions.parts {
			request.pairing.askedIn = nil
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b relatedPart) int { return a.order - b.order })
	call.Related = nil
	for _, part := range parts {
		call.Related = append(call.Related, part.Part)
		if part.Role == Request {
			part.Call.Parent = call.N
		}
	}
}

// newestFirst is a heap of calls, for container/heap.
type newestFirst []*Call

func (h *newestFirst) Len() int           { return len(*h) }
func (h *newestFirst) Less(i, j int) bool { return (*h)[i].N > (*h)[j].N }
func (h *newestFirst) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *newestFirst) Push(call any)      { *h = append(*h, call.(*Call)) }

func (h *newestFirst) Pop() any {
	last := len(*h) - 1
	call := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return call
}
