package client

import (
	"iter"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// PagesAfter asks for the pages that follow one, until the list ends or goes in a circle.
// The caller waits for the answer to each before it takes the next.
func (c *Client) PagesAfter(page *tape.Call) iter.Seq[*tape.Call] {
	return func(yield func(*tape.Call) bool) {
		isSeen := map[uint64]bool{}
		for mcp.NextCursor(page.Result) != nil && !isSeen[rawjson.Hash(page.Result)] {
			isSeen[rawjson.Hash(page.Result)] = true
			request := *page
			request.Request.Msg = rawjson.Set(page.Request.Msg, mcp.NextCursor(page.Result), "params", "cursor")
			page = c.Repeat(&request)
			if !yield(page) {
				return
			}
		}
	}
}
