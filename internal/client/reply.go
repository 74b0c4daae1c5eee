package client

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// maxUnreadReplies is how much memory may hold replies that the server is not reading.
const maxUnreadReplies = 8 << 20

// A replyBacklog tells replies that pile up from large requests of our own, which may wait in the same queue.
type replyBacklog struct {
	bytes  int // what replies have added to the queue, and is no more than it holds
	warned bool
}

// sendReply drops a reply if too many are unread. To wait instead would
// deadlock with a server that reads only when it has finished writing.
func (c *Client) sendReply(reply []byte) {
	before := c.conn.Backlog().Bytes
	c.replies.bytes = min(c.replies.bytes, before)
	if c.replies.bytes < maxUnreadReplies {
		c.Send(reply)
		c.replies.bytes += max(0, c.conn.Backlog().Bytes-before)
		return
	}
	c.observe(transport.Event{From: tape.Client, Data: reply})
	if !c.replies.warned && c.options.Warnf != nil {
		c.options.Warnf("the server keeps sending requests and has left %d MiB of replies unread; "+
			"further replies are dropped until it reads", maxUnreadReplies>>20)
	}
	c.replies.warned = true
}

// forget frees the memory of a server's request that will get no reply.
func (c *Client) forget(request *tape.Call) {
	c.pairer.Add(tape.NewLine(&c.session, time.Time{}, tape.Client, DefaultReply(request)))
}

// DefaultReply answers a server's request as a client without a user or a model would.
func DefaultReply(request *tape.Call) []byte {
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
