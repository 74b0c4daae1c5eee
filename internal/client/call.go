package client

import (
	"errors"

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
	for _, call := range calls {
		c.ids.reserve(call.ID)
	}
	return calls
}

// Adapt returns a request as this session must send it: with the _meta of the
// modern era if that is missing, and with another id if its own is in flight or was one of ours.
func (c *Client) Adapt(msg []byte) []byte {
	m := mcp.Parse(msg)
	if m.Kind != mcp.Request {
		return msg
	}
	c.ids.reserve(m.ID)
	msg = c.inEra(msg, m.Params)
	if c.ids.wasInvented(m.ID) || c.pairer.FindInFlight(&c.session, m.ID) != nil {
		msg = rawjson.Set(msg, c.ids.invent(), "id")
	}
	return msg
}

// inEra adds the _meta of the modern era to a request, if the session needs it.
func (c *Client) inEra(request, params []byte) []byte {
	if c.handshake.addsMeta && !mcp.IsModern(params) {
		return c.withMeta(request, params)
	}
	return request
}

// Call sends a request and waits for its answer. The error is that of Await. Params may be nil.
func (c *Client) Call(method string, params []byte) (*tape.Call, error) {
	call := c.request(method, params)
	return call, c.Await(call, c.Deadline())
}

func (c *Client) request(method string, params []byte) *tape.Call {
	return c.Send(c.inEra(mcp.NewRequest(c.ids.invent(), method, params), params))[0]
}

// Repeat sends a call's request again, under a new id.
func (c *Client) Repeat(call *tape.Call) *tape.Call {
	return c.Send(rawjson.Set(call.Request.Msg, c.ids.invent(), "id"))[0]
}

// Notify sends a notification. Params may be nil.
func (c *Client) Notify(method string, params []byte) { c.Send(mcp.NewRequest(nil, method, params)) }

// A Deadline limits the time that a server gets.
type Deadline = transport.Deadline

// Deadline returns when a wait for an answer that starts now must end.
func (c *Client) Deadline() Deadline { return transport.NewDeadline(c.options.Timeout) }

// Await waits until a call has ended, with any answer. Otherwise it returns
// ErrServerGone, or cancels the call and returns ErrTimedOut.
func (c *Client) Await(call *tape.Call, deadline Deadline) error {
	limit := deadline.Left()
	if c.isHung() {
		limit = 0
	}
	c.WaitFor(limit, func() bool { return call.Ended() || c.lost[call] })
	c.meanwhile = nil
	switch {
	case c.lost[call]:
		c.meanwhile = c.describeWait(call)
		return ErrServerGone
	case call.Status.IsAnswered(), call.Ended() && !c.gone:
		c.timeouts = 0
		return nil
	case c.gone:
		return ErrServerGone
	}
	c.meanwhile = c.describeWait(call)
	c.timeouts++
	if call.Method != mcp.Initialize { // the protocol forbids cancelling it
		c.Notify(mcp.Cancelled, rawjson.Set([]byte(`{"reason":"timed out"}`), call.ID, "requestId"))
	}
	return ErrTimedOut
}
