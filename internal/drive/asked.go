package drive

import (
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	// lateRequestWait is for a request that the server makes on a timer of its own.
	lateRequestWait = 2 * time.Second
	// settleTime lets a server act on a reply that no answer of its own confirms, such as new roots.
	settleTime = 150 * time.Millisecond
)

// answerServer replies to one of the server's own requests, from the tape if it can.
func (c *client) answerServer(live *tape.Call) {
	recorded := c.unusedLike(live)
	switch {
	case live.Method == mcp.Ping:
		recorded = nil
	case recorded != nil:
		if err := c.Comparer.Carry(recorded, live); err != nil && c.err == nil {
			c.err = err
		}
		c.newResult(recorded, live)
	case live.Method == mcp.ListRoots:
		// When and how often a server asks for roots depends on its timers.
		for _, call := range c.plan.asked {
			if call.Method == mcp.ListRoots {
				recorded = call
			}
		}
	default:
		c.newResult(nil, live).Problem = Unexpected
	}
	switch {
	case recorded == nil:
		c.send(defaultReply(live))
	case recorded.Answer.Msg != nil:
		c.send(rawjson.Set(c.outgoing(recorded.Answer.Msg, false), live.ID, "id"))
	}
	if live.Method == mcp.ListRoots {
		c.settleUntil = time.Now().Add(settleTime)
	}
}

// unusedLike prefers a recorded request with the same params, since requests that overlap may come in any order.
func (c *client) unusedLike(live *tape.Call) (first *tape.Call) {
	for _, recorded := range c.plan.asked {
		if recorded.Method != live.Method || c.results[recorded] != nil {
			continue
		}
		if changes, err := c.Comparer.Requests(recorded, live); err == nil && len(changes) == 0 {
			return recorded
		}
		if parent := c.resultOf(recorded.Parent); first == nil && (parent == nil || (parent.Live != nil && !parent.Live.Ended())) {
			first = recorded
		}
	}
	return first
}

func defaultReply(request *tape.Call) []byte {
	switch request.Method {
	case mcp.Ping:
		return mcp.NewResult(request.ID, []byte(`{}`))
	case mcp.ListRoots:
		return mcp.NewResult(request.ID, []byte(`{"roots":[]}`))
	case mcp.Elicit:
		return mcp.NewResult(request.ID, []byte(`{"action":"cancel"}`))
	}
	return mcp.NewError(request.ID, mcp.CodeMethodNotFound, "mcptape has no recorded reply to "+request.Method, nil)
}

func (c *client) resultOf(n int) *Result {
	for _, result := range slices.Backward(c.outcome.Results) {
		if result.Recorded != nil && result.Recorded.N == n {
			return result
		}
	}
	return nil
}

func (c *client) expectStep(s step) {
	seen := func() bool { return c.results[s.expect] != nil }
	limit := min(c.Timeout, lateRequestWait+2*max(s.delay, 0))
	if parent := c.resultOf(s.expect.Parent); parent != nil && parent.Live != nil {
		// If the call hangs instead, its own wait reports that.
		c.waitFor(limit, func() bool { return seen() || parent.Live.Ended() })
	} else if !c.stopped() {
		c.waitFor(limit, seen)
	}
}

// awaitLateRequests reports the recorded requests that the server has not made again.
func (c *client) awaitLateRequests() {
	deadline := time.Now().Add(min(c.Timeout, lateRequestWait))
	for _, s := range c.plan.steps {
		if s.expect == nil {
			continue
		}
		seen := func() bool {
			return c.results[s.expect] != nil || (s.expect.Method == mcp.ListRoots && c.wasAskedForRoots())
		}
		if !c.stopped() && !c.waitFor(time.Until(deadline), seen) {
			c.newResult(s.expect, nil).Problem = NotAsked
		}
	}
}

func (c *client) wasAskedForRoots() bool {
	return slices.ContainsFunc(c.outcome.Results, func(r *Result) bool { return r.Live != nil && r.Live.Method == mcp.ListRoots })
}
