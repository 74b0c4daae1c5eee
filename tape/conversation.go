package tape

import (
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// maxSearched bounds how many calls in flight are searched for a message's owner,
// so that a tape of requests without answers still pairs in linear time.
const maxSearched = 1024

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
	c.awaiting[key] = append(calls, call)
	call.idKey = key.id
	if call.From == Client {
		c.inFlight = append(c.inFlight, call)
	}
}

// findAwaiting prefers the call of the same HTTP exchange, since sessionless
// clients reuse each other's ids. An error without an id has only its exchange.
func (c *conversation) findAwaiting(from Side, id []byte, exchange int) *Call {
	calls := c.awaiting[callKey{from, mcp.IDKey(id)}]
	if exchange != 0 && from == Client {
		sameExchange := func(call *Call) bool { return call.exchange() == exchange }
		if i := slices.IndexFunc(calls, sameExchange); i >= 0 {
			return calls[i]
		}
		if call := c.newest(sameExchange); call != nil {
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

// forget stops waiting for an answer to call.
func (c *conversation) forget(call *Call) {
	key := callKey{call.From, call.idKey}
	if calls := without(c.awaiting[key], call); len(calls) > 0 {
		c.awaiting[key] = calls
	} else {
		delete(c.awaiting, key)
	}
}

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

func (c *conversation) recent() []*Call { return c.inFlight[max(0, len(c.inFlight)-maxSearched):] }

// newest returns the most recent call in flight that is wanted, or nil.
func (c *conversation) newest(wanted func(*Call) bool) *Call {
	for _, call := range slices.Backward(c.recent()) {
		if wanted(call) {
			return call
		}
	}
	return nil
}
