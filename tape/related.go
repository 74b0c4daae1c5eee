package tape

import (
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// withProgressToken returns the call that a progress notification is about.
func (c *conversation) withProgressToken(line *Line, token []byte) *Call {
	if token == nil || line.From != Server {
		return nil
	}
	key := mcp.IDKey(token)
	return c.newestPreferringExchange(line, func(call *Call) bool { return call.progressKey == key })
}

// likelyOwner returns the call that a server's message was most likely sent for.
// Over HTTP that is the call of the same exchange. Over stdio it is a guess: the newest call.
func (c *conversation) likelyOwner(line *Line) *Call {
	return c.newestPreferringExchange(line, func(call *Call) bool { return call.Status != Open })
}

// newestPreferringExchange is newest, but looks first at the calls in the HTTP exchange of line.
func (c *conversation) newestPreferringExchange(line *Line, wanted func(*Call) bool) *Call {
	call := c.newest(func(call *Call) bool { return wanted(call) && call.exchange() == line.exchange() })
	if call != nil {
		return call
	}
	return c.newest(wanted)
}

// settleRelated corrects the guesses of likelyOwner when a call is answered. Suppose
// that calls 1, 2 and 3 are in flight over stdio, and call 2 is answered first:
//
//   - A log message that was attached to call 3 moves to call 2, because a server
//     usually logs about the call that it answers next.
//   - An unanswered request of the server that was attached to call 2 moves to
//     call 1, because call 2 finished without that answer.
func (c *conversation) settleRelated(answered *Call) {
	overlapped := len(c.inFlight) > 1
	overHTTP := answered.exchange() != 0
	if !overlapped || overHTTP {
		return
	}
	for _, other := range c.recent() {
		if other.N > answered.N {
			moveRelated(other, answered, belongsToNextAnswer)
		}
	}
	older := c.newest(func(call *Call) bool { return call.N < answered.N && call.Status != Open })
	if older != nil {
		moveRelated(answered, older, isUnansweredRequest)
	}
}

func isUnansweredRequest(part Part) bool { return part.Role == Request && !part.Call.ended }

// belongsToNextAnswer reports whether part should move to the next call that is
// answered. Progress never moves, because its token names its call.
func belongsToNextAnswer(part Part) bool {
	return !isUnansweredRequest(part) && mcp.Parse(part.Msg).Method != mcp.Progress
}

// moveRelated moves some related messages to another call, and keeps them in line order.
func moveRelated(from, to *Call, shouldMove func(Part) bool) {
	kept := from.Related[:0]
	for _, part := range from.Related {
		if !shouldMove(part) {
			kept = append(kept, part)
			continue
		}
		to.Related = append(to.Related, part)
		if part.Role == Request {
			part.Call.Parent = to.N
		}
	}
	if len(kept) == len(from.Related) {
		return
	}
	clear(from.Related[len(kept):])
	from.Related = kept
	slices.SortStableFunc(to.Related, func(a, b Part) int { return a.Line.Number - b.Line.Number })
}
