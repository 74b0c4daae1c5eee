package tape

import (
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// A conversation is the calls of one session that may still get an answer.
// Each is in a few groups, so that no way to find a call has to search.
type conversation struct {
	client, server group               // all the calls that each side made
	groups         map[groupKey]*group // the calls that have something in common
	needInput      map[string]int      // by label, the N of a call that awaits its retry
	withGuesses    newestFirst         // the calls that have related messages which may move
	hasForgotten   bool                // an abandoned call was dropped

	// Most calls come one at a time, so each can use the memory of the one before.
	sparePairing *pairing
	spareGroup   *group
}

// A stage chooses some of a group's calls. Each stage is a part of the one before it.
type stage int

const (
	awaiting stage = iota // may get an answer, which for a cancelled call is a late one
	inFlight              // has not ended
	working               // is not a subscription, which only waits
	stages
)

// A group lists some calls at each stage, oldest first. A nil group is empty.
type group struct {
	key   groupKey
	lists [stages]callList
}

func (g *group) oldest(s stage) *Call {
	if g == nil {
		return nil
	}
	return g.lists[s].oldest.callOrNil()
}

func (g *group) newest(s stage) *Call {
	if g == nil {
		return nil
	}
	return g.lists[s].newest.callOrNil()
}

// A groupKey says what the calls of a group have in common.
type groupKey struct {
	value    string // an id or progress token, as mcp.IDKey gives it
	exchange int    // or 0 for the calls of every exchange
	kind     keyKind
}

type keyKind int

const (
	byClientID keyKind = iota + 1
	byServerID
	byToken
	byExchange
)

func idKey(from Side, id []byte) groupKey {
	if from == Client {
		return groupKey{kind: byClientID, value: mcp.IDKey(id)}
	}
	return groupKey{kind: byServerID, value: mcp.IDKey(id)}
}

func tokenKey(token []byte) groupKey { return groupKey{kind: byToken, value: mcp.IDKey(token)} }

func exchangeKey(exchange int) groupKey { return groupKey{kind: byExchange, exchange: exchange} }

// in narrows a key to one HTTP exchange.
func (k groupKey) in(exchange int) groupKey {
	k.exchange = exchange
	return k
}

// A pairing is what a conversation knows about a call while it awaits the answer.
type pairing struct {
	exchange    int
	memberships []membership // the first is in the group of the call's side
	abandoned   link
	related     *relatedSet
	askedIn     *questions // for a server's request that is in such a set
}

// A membership is a call's place in one group.
type membership struct {
	group *group
	links [stages]link
}

// await starts to wait for the answer to a new call, whose progress token may be nil.
func (c *conversation) await(call *Call, id groupKey, token []byte) {
	exchange := call.Request.Line.exchange()
	groups := make([]*group, 0, 6)
	if call.From == Server {
		groups = append(groups, &c.server, c.groupFor(id))
	} else {
		groups = append(groups, &c.client, c.groupFor(id))
		if token != nil {
			groups = append(groups, c.groupFor(tokenKey(token)))
		}
		if exchange != 0 {
			groups = append(groups, c.groupFor(exchangeKey(exchange)), c.groupFor(id.in(exchange)))
		}
		if token != nil && exchange != 0 {
			groups = append(groups, c.groupFor(tokenKey(token).in(exchange)))
		}
	}

	call.pairing = takeOrMake(&c.sparePairing)
	memberships := slices.Grow(call.pairing.memberships[:0], len(groups))[:len(groups)]
	*call.pairing = pairing{exchange: exchange, memberships: memberships}
	for i, g := range groups {
		m := &memberships[i]
		*m = membership{group: g}
		g.lists[awaiting].add(&m.links[awaiting], call)
		g.lists[inFlight].add(&m.links[inFlight], call)
		if call.Method != mcp.Listen {
			g.lists[working].add(&m.links[working], call)
		}
	}
}

// groupFor returns the group with key, and makes it if there is none.
func (c *conversation) groupFor(key groupKey) *group {
	g := c.groups[key]
	if g == nil {
		g = takeOrMake(&c.spareGroup)
		*g = group{key: key}
		c.groups[key] = g
	}
	return g
}

func takeOrMake[T any](spare **T) *T {
	taken := *spare
	if taken == nil {
		return new(T)
	}
	*spare = nil
	return taken
}

// leave takes a call out of stage first and the stages after it.
func (c *conversation) leave(call *Call, first stage) {
	for i := range call.pairing.memberships {
		m := &call.pairing.memberships[i]
		for s := first; s < stages; s++ {
			m.group.lists[s].remove(&m.links[s])
		}
		isSide := i == 0
		if !isSide && m.group.lists[awaiting].size == 0 {
			delete(c.groups, m.group.key)
			c.spareGroup = m.group
		}
	}
}

// findAwaiting prefers the call of the same HTTP exchange, since sessionless
// clients reuse each other's ids. An error without an id has only its exchange.
func (c *conversation) findAwaiting(from Side, id []byte, exchange int) *Call {
	key := idKey(from, id)
	if exchange != 0 && from == Client {
		if call := c.groups[key.in(exchange)].oldest(awaiting); call != nil {
			return call
		}
		if call := c.groups[exchangeKey(exchange)].newest(inFlight); call != nil {
			return call
		}
	}
	return c.groups[key].oldest(awaiting)
}

// inFlightIn returns the client's calls of one HTTP exchange that have not ended, oldest first.
func (c *conversation) inFlightIn(exchange int) []*Call {
	g := c.groups[exchangeKey(exchange)]
	if exchange == 0 {
		g = &c.client // a tape that was written by hand may lack the numbers
	}
	if g == nil {
		return nil
	}
	var calls []*Call
	for call := range g.lists[inFlight].all() {
		if call.pairing.exchange == exchange {
			calls = append(calls, call)
		}
	}
	return calls
}

// withProgressToken returns the call that a progress notification is about.
func (c *conversation) withProgressToken(line *Line, token []byte) *Call {
	if token == nil || line.From != Server {
		return nil
	}
	key := tokenKey(token)
	if call := c.groups[key.in(line.exchange())].newest(inFlight); call != nil {
		return call
	}
	return c.groups[key].newest(inFlight)
}

// likelyOwner returns the call that a server's message was most likely sent for.
// Over HTTP that is the call of the same exchange. Over stdio it is a guess: the newest call.
func (c *conversation) likelyOwner(line *Line) *Call {
	if call := c.groups[exchangeKey(line.exchange())].newest(working); call != nil {
		return call
	}
	return c.client.newest(working)
}

// workingBefore returns the working call that the same side made last before call, or nil.
func workingBefore(call *Call) *Call {
	return call.pairing.memberships[0].links[working].older.callOrNil()
}
