package replay

import (
	"fmt"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A request is a live call, with what decides which recording fits it.
type request struct {
	*tape.Call
	modern  bool
	profile profile
	// sent is its params as they came. Params may have other paths: see elsewhere.
	sent []byte
}

func (r request) topic() topic { return topic{r.Label, r.modern} }

// A match is the recording that answers a request.
type match struct {
	entry *entry
	// equals are all the recordings of that request, entry included.
	equals []group
	// isRepeat means that the recording has answered before.
	isRepeat bool
}

// A miss is why the tape has no answer for a request.
type miss struct {
	code int
	why  string
	data any
	// Near is the most similar call with the same label. If there is none, nearLabel is the most similar label.
	near      *nearMiss
	nearLabel string
}

// respond answers a request by the protocol, from the tape, or from the real server.
func (c *Client) respond(r request) *Response {
	if response := c.respondByProtocol(r); response != nil {
		return response
	}
	equals, missed := c.findEqual(r)
	switch {
	case missed == nil:
		found := c.choose(equals, r)
		if found.isRepeat && r.Method == mcp.CallTool && c.upstream != nil && c.server.ForwardRepeats {
			return c.forward(r, ForwardedRepeat)
		}
		return c.play(r, found)
	case c.upstream != nil:
		return c.forward(r, Forwarded)
	case missed.near == nil || missed.near.InState || c.server.Strict:
		return answerWith(c.miss(r, missed))
	}
	near := missed.near
	c.server.Warnf("%s: no exact match; answering from %s", r.Label, near)
	return c.play(r, match{entry: c.chooseApproximate(near.group), equals: []group{near.group}})
}

// findEqual returns the recordings of a request, or else what is nearest to it.
func (c *Client) findEqual(r request) ([]group, *miss) {
	equals, err := c.exact(r)
	if err != nil {
		return nil, &miss{code: mcp.CodeInternal, why: err.Error()}
	}
	if len(equals) > 0 {
		return c.orUnplayed(equals, r), nil
	}

	near, err := c.nearest(r)
	switch {
	case err != nil:
		return nil, &miss{code: mcp.CodeInternal, why: err.Error()}
	case near == nil:
		return nil, c.unknownLabel(r)
	case len(near.changes) == 0:
		// The index misses an equal request that has both recorded and current paths.
		return []group{near.group}, nil
	}
	why := "these params are not on the tape; the nearest is " + near.String()
	return nil, &miss{code: mcp.CodeInvalidParams, why: why, near: near}
}

// miss counts and reports a request that the tape cannot answer, and returns the error for the client.
func (c *Client) miss(r request, m *miss) []byte {
	use := Use{Outcome: Missed, Request: r.Call, Why: m.why, NearestLabel: m.nearLabel}
	if m.near != nil {
		use.Recorded = m.near.call.N
		use.Changes = m.near.changes
	}
	c.server.countMiss(use, r.Label+": "+m.why)
	data := m.data
	if data == nil && r.Method == mcp.ReadResource {
		data = map[string]any{"uri": r.Name}
	}
	return mcp.NewError(r.ID, m.code, fmt.Sprintf("mcptape: %s: %s", r.Label, m.why), data)
}
