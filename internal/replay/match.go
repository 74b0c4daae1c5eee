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
}

func (r request) topic() topic { return topic{r.Label, r.modern} }

// A match is the recording that answers a request.
type match struct {
	entry *entry
	// equals are all the recordings of that request, entry included.
	equals []group
}

// find returns the recording for a request, or else the error to answer with.
// It tries an exact match first, and then an approximate one.
func (c *Client) find(r request) (found match, refusal []byte) {
	equals, err := c.exact(r)
	if err != nil {
		return match{}, c.miss(r, mcp.CodeInternal, err.Error())
	}
	if len(equals) > 0 {
		return match{c.choose(equals, r), equals}, nil
	}

	near, err := c.nearest(r)
	switch {
	case err != nil:
		return match{}, c.miss(r, mcp.CodeInternal, err.Error())
	case near == nil:
		return match{}, c.missUnknownLabel(r)
	case len(near.changes) == 0:
		// The index misses an equal request that has both recorded and current paths.
		equals = []group{near.group}
		return match{c.choose(equals, r), equals}, nil
	case c.server.Strict || near.InState:
		why := "these params are not on the tape; the nearest is " + near.String()
		return match{}, c.miss(r, mcp.CodeInvalidParams, why)
	}
	c.server.Warnf("%s: no exact match; answering from %s", r.Label, near)
	return match{c.chooseApproximate(near.group), []group{near.group}}, nil
}

// miss counts and reports a request that the tape cannot answer, and returns the error for the client.
func (c *Client) miss(r request, code int, why string) []byte {
	c.server.misses.Add(1)
	c.server.Warnf("%s: %s", r.Label, why)
	var data any
	if r.Method == mcp.ReadResource {
		data = map[string]any{"uri": r.Name}
	}
	return mcp.NewError(r.ID, code, fmt.Sprintf("mcptape: %s: %s", r.Label, why), data)
}
