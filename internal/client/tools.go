package client

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	maxToolPages = 100
	// toolPageWait is short, because no result depends on a list that only the client wanted.
	toolPageWait = 2 * time.Second
)

// A toolList is what the session's calls have shown of the server's tools.
type toolList struct {
	declared bool // the server has the capability
	listed   bool
	names    []string
}

func (l *toolList) note(call *tape.Call) {
	if mcp.IsHandshake(call.Method) && rawjson.Get(call.Result, "capabilities", "tools") != nil {
		l.declared = true
	}
	if call.Method != mcp.ListTools {
		return
	}
	l.listed = true
	for _, tool := range rawjson.Elements(rawjson.Get(call.Result, "tools")) {
		l.names = append(l.names, rawjson.GetString(tool, "name"))
	}
}

// Tools returns the names in each tools/list result of the session so far.
func (c *Client) Tools() []string { return c.tools.names }

// MayListTools reports whether the server has tools that have not been listed.
func (c *Client) MayListTools() bool { return c.tools.declared && !c.tools.listed }

// ListTools asks for every page of the server's tools, unless it has none or they have been listed.
func (c *Client) ListTools() {
	mayList := c.MayListTools()
	c.tools.listed = true
	if !mayList || c.Stopped() {
		return
	}
	wait := min(c.options.Timeout, toolPageWait)
	first := c.request(mcp.ListTools, nil)
	c.WaitFor(wait, first.Ended)
	pages := 1
	for page := range c.PagesAfter(first) {
		c.WaitFor(wait, page.Ended)
		pages++
		if pages == maxToolPages || c.Stopped() {
			return
		}
	}
}
