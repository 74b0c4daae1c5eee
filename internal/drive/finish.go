package drive

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	// lingerTime is how long a call that was never answered gets to show that it kills the server.
	lingerTime   = 500 * time.Millisecond
	maxToolPages = 100
)

// awaitUnanswered gives the calls that were recorded without an answer time to have their effect.
func (c *client) awaitUnanswered() {
	deadline := time.Now().Add(min(c.Timeout, lingerTime))
	for _, result := range c.outcome.Results {
		if result.Recorded == nil || result.Live == nil || result.Recorded.From != tape.Client || result.Recorded.Status != tape.NoAnswer || result.Problem != "" {
			continue
		}
		if c.AwaitAll {
			c.awaitAnswer(result, time.Now().Add(c.Timeout))
		} else if c.waitFor(time.Until(deadline), result.Live.Ended); c.gone && !result.Live.Status.IsAnswered() {
			result.Problem = Died
		}
	}
}

// noteTools keeps the names in a live tools/list, and whether there is such a list.
func (c *client) noteTools(live *tape.Call) {
	if mcp.IsHandshake(live.Method) && rawjson.Get(live.Result, "capabilities", "tools") != nil {
		c.hasTools = true
	}
	if live.Method != mcp.ListTools {
		return
	}
	c.listedTools = true
	for _, tool := range rawjson.Elements(rawjson.Get(live.Result, "tools")) {
		c.outcome.Tools = append(c.outcome.Tools, rawjson.GetString(tool, "name"))
	}
}

// listTools asks for the server's tools, unless the plan has. Whatever comes of that is no result.
func (c *client) listTools() {
	var params []byte
	for page := 0; page < maxToolPages && c.hasTools && !c.stopped() && (page > 0 || !c.listedTools); page++ {
		msg := mcp.NewRequest(c.newID(), mcp.ListTools, params)
		live := c.send(c.withMeta(msg, mcp.Parse(msg)))[0].Call
		c.waitFor(min(c.Timeout, lateRequestWait), live.Ended)
		cursor := rawjson.Get(live.Result, "nextCursor")
		if !rawjson.IsString(cursor) {
			break
		}
		params = rawjson.Set(nil, cursor, "cursor")
	}
	c.listedTools = true
}
