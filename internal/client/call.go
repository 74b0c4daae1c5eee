package client

import (
	"errors"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// Why a call has no answer.
var (
	ErrTimedOut   = errors.New("the server did not answer in time")
	ErrServerGone = errors.New("the server is gone")
)

// Send sends a message or batch exactly as it is, and returns a call for each
// request in it. A call gets its answer while the client waits.
func (c *Client) Send(msg []byte) (calls []*tape.Call) {
	c.conn.Send(msg, func(info *tape.HTTP) {
		calls = c.observe(transport.Event{From: tape.Client, Data: msg, HTTP: info})
	})
	return calls
}

// Adapt returns a request as this session must send it: with the _meta of the
// modern era if that is missing, and with another id if its own is in use.
func (c *Client) Adapt(msg []byte) []byte {
	m := mcp.Parse(msg)
	if m.Kind != mcp.Request {
		return msg
	}
	if c.handshake.addsMeta && !mcp.IsModern(m.Params) {
		msg = c.withMeta(msg, m.Params)
	}
	if c.pairer.FindInFlight(&c.session, m.ID) != nil {
		msg = rawjson.Set(msg, c.newID(), "id")
	}
	return msg
}

// Call sends a request and waits for its answer. The error is that of Await. Params may be nil.
func (c *Client) Call(method string, params []byte) (*tape.Call, error) {
	call := c.request(method, params)
	return call, c.Await(call, time.Now().Add(c.options.Timeout))
}

func (c *Client) request(method string, params []byte) *tape.Call {
	return c.Send(c.Adapt(mcp.NewRequest(c.newID(), method, params)))[0]
}

// Repeat sends a call's request again, under a new id.
func (c *Client) Repeat(call *tape.Call) *tape.Call {
	return c.Send(rawjson.Set(call.Request.Msg, c.newID(), "id"))[0]
}

// Notify sends a notification. Params may be nil.
func (c *Client) Notify(method string, params []byte) { c.Send(mcp.NewRequest(nil, method, params)) }

// Await waits until a call has ended, with any answer. Otherwise it returns
// ErrServerGone, or cancels the call and returns ErrTimedOut.
func (c *Client) Await(call *tape.Call, deadline time.Time) error {
	if c.isHung() {
		deadline = time.Now()
	}
	c.WaitFor(time.Until(deadline), func() bool { return call.Ended() || c.lost[call] })
	switch {
	case c.lost[call]:
		return ErrServerGone
	case call.Status.IsAnswered(), call.Ended() && !c.gone:
		c.timeouts = 0
		return nil
	case c.gone:
		return ErrServerGone
	}
	c.timeouts++
	if call.Method != mcp.Initialize { // the protocol forbids cancelling it
		c.Notify(mcp.Cancelled, rawjson.Set([]byte(`{"reason":"timed out"}`), call.ID, "requestId"))
	}
	return ErrTimedOut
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
