package tape

import (
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// nearby bounds how many calls in flight are searched for a message's owner,
// so that a tape of requests without answers still pairs in linear time.
const nearby = 1024

// A conversation is the calls of one session that may still get an answer.
type conversation struct {
	awaiting  map[callKey][]*Call // cancelled calls too: their answer may come late
	inFlight  []*Call             // the client's calls that have not ended, oldest first
	needInput map[string]int      // by label, the N of a call that awaits its retry
}

type callKey struct {
	from Side
	id   string
}

func (c *conversation) await(call *Call) {
	key := callKey{call.From, mcp.IDKey(call.ID)}
	calls := c.awaiting[key]
	if len(calls) > 0 && calls[0].ended && calls[0].exchange() == 0 {
		calls = calls[1:] // the id of a cancelled call is in use again
	}
	c.awaiting[key], call.idKey = append(calls, call), key.id
	if call.From == Client {
		c.inFlight = append(c.inFlight, call)
	}
}

// findAwaiting prefers the call of the same HTTP exchange, since sessionless
// clients reuse each other's ids. An error without an id has only its exchange.
func (c *conversation) findAwaiting(from Side, id []byte, exchange int) *Call {
	calls := c.awaiting[callKey{from, mcp.IDKey(id)}]
	if exchange != 0 && from == Client {
		if i := slices.IndexFunc(calls, func(call *Call) bool { return call.exchange() == exchange }); i >= 0 {
			return calls[i]
		}
		if call := c.newest(func(call *Call) bool { return call.exchange() == exchange }); call != nil {
			return call
		}
	}
	if len(calls) == 0 {
		return nil
	}
	return calls[0]
}

func (c *conversation) takeAwaiting(from Side, id []byte, exchange int) *Call {
	call := c.findAwaiting(from, id, exchange)
	if call != nil {
		c.forget(call)
	}
	return call
}

func (c *conversation) forget(call *Call) {
	key := callKey{call.From, call.idKey}
	if calls := without(c.awaiting[key], call); len(calls) > 0 {
		c.awaiting[key] = calls
	} else {
		delete(c.awaiting, key)
	}
}

func (c *conversation) land(call *Call) { c.inFlight = without(c.inFlight, call) }

// without removes call from calls, which are in the order of N.
func without(calls []*Call, call *Call) []*Call {
	i, found := slices.BinarySearchFunc(calls, call.N, func(c *Call, n int) int { return c.N - n })
	switch {
	case !found:
		return calls
	case i == 0 && len(calls) > 1:
		calls[0] = nil
		return calls[1:]
	}
	return slices.Delete(calls, i, i+1)
}

func (c *conversation) unended() []*Call {
	var unended []*Call
	for _, calls := range c.awaiting {
		unended = append(unended, calls...)
	}
	return slices.DeleteFunc(unended, (*Call).Ended)
}

func (c *conversation) recent() []*Call { return c.inFlight[max(0, len(c.inFlight)-nearby):] }

func (c *conversation) newest(wanted func(*Call) bool) *Call {
	for _, call := range slices.Backward(c.recent()) {
		if wanted(call) {
			return call
		}
	}
	return nil
}

func (c *conversation) withProgressToken(line *Line, token []byte) *Call {
	if token == nil || line.From != Server {
		return nil
	}
	key := mcp.IDKey(token)
	if call := c.newest(func(call *Call) bool { return call.progressKey == key && call.exchange() == line.exchange() }); call != nil {
		return call
	}
	return c.newest(func(call *Call) bool { return call.progressKey == key })
}

// likelyOwner returns the call that a server's message was most likely sent
// for. Over HTTP the exchange tells; over stdio nothing in the message does.
func (c *conversation) likelyOwner(line *Line) *Call {
	if call := c.newest(func(call *Call) bool { return call.Status != Open && call.exchange() == line.exchange() }); call != nil {
		return call
	}
	return c.newest(func(call *Call) bool { return call.Status != Open })
}

// settleRelated corrects those guesses when a call is answered. What came while
// it was in flight goes to it, as the first call to be answered afterwards; a
// request of the server that still waits for its answer cannot be what it needed.
func (c *conversation) settleRelated(answered *Call) {
	if len(c.inFlight) < 2 || answered.exchange() != 0 {
		return
	}
	waiting := func(part Part) bool { return part.Role == Request && !part.Call.ended }
	for _, other := range c.recent() {
		if other.N > answered.N {
			moveRelated(other, answered, func(part Part) bool { return !waiting(part) && mcp.Parse(part.Msg).Method != mcp.Progress })
		}
	}
	if older := c.newest(func(call *Call) bool { return call.N < answered.N && call.Status != Open }); older != nil {
		moveRelated(answered, older, waiting)
	}
}

func moveRelated(from, to *Call, moves func(Part) bool) {
	before := len(to.Related)
	from.Related = slices.DeleteFunc(from.Related, func(part Part) bool {
		if !moves(part) {
			return false
		}
		if to.Related = append(to.Related, part); part.Role == Request {
			part.Call.Parent = to.N
		}
		return true
	})
	if len(to.Related) > before {
		slices.SortStableFunc(to.Related, func(a, b Part) int { return a.Line.Number - b.Line.Number })
	}
}
