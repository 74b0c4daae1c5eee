package client

import (
	"fmt"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// handshake is how far the session has been opened.
type handshake struct {
	started bool
	// owesInitialized means that initialize was answered, and notifications/initialized is not yet sent.
	owesInitialized bool
	// addsMeta means that the session is modern, so each request needs a _meta.
	addsMeta bool
}

// A StartError means that the server never got as far as taking calls.
type StartError struct{ reason string }

func (e *StartError) Error() string { return e.reason }

func startError(format string, args ...any) error { return &StartError{fmt.Sprintf(format, args...)} }

// Prepare sends whatever must come before next and has not been sent. For most
// messages that is a whole handshake the first time, and nothing later. A caller
// that sends a handshake of its own passes each answer to CheckHandshake.
func (c *Client) Prepare(next mcp.Message) {
	if c.Stopped() {
		return
	}
	c.ids.reserve(next.ID)
	if !c.handshake.started {
		c.open(next)
	}
	if next.Method == mcp.Initialize {
		c.handshake.addsMeta = false
	}
	if c.handshake.owesInitialized && next.Method != mcp.Initialized && !c.Stopped() {
		c.Notify(mcp.Initialized, nil)
	}
	c.handshake.owesInitialized = false

	// A modern call over HTTP repeats some arguments in headers, and the tool's schema says which.
	if next.Method == mcp.CallTool && c.handshake.addsMeta && c.remote {
		c.ListTools()
	}
}

// open starts the session in the era that its first message needs.
func (c *Client) open(first mcp.Message) {
	switch {
	case first.Method == mcp.Discover:
		c.handshake.addsMeta = true
	case mcp.IsModern(first.Params):
		// The modern era needs no handshake, but this tells a server that cannot start from one that a call kills.
		meta := rawjson.Delete(rawjson.Get(first.Params, "_meta"), "progressToken")
		c.callHandshake(mcp.Discover, rawjson.Set(nil, meta, "_meta"))
		c.handshake.addsMeta = true
	case first.Method != mcp.Initialize:
		c.openInEitherEra()
	}
}

// openInEitherEra tries initialize first, because more clients can replay a legacy tape.
func (c *Client) openInEitherEra() {
	params := fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":%s,"clientInfo":%s}`,
		mcp.LastLegacyVersion, c.capabilities(), c.info())
	initialize := c.callHandshake(mcp.Initialize, params)
	if initialize.Status == tape.OK || c.Stopped() {
		return
	}
	c.handshake.addsMeta = true
	if c.callHandshake(mcp.Discover, nil).Status != tape.OK {
		c.Fail(c.refusalOf(initialize))
	}
}

func (c *Client) callHandshake(method string, params []byte) *tape.Call {
	call, err := c.Call(method, params)
	c.CheckHandshake(call, err, "")
	return call
}

// CheckHandshake takes an initialize or server/discover with the error from Await,
// and fails the session if the server cannot be used. Expected is the status
// that the same call had before, or "" if that is not known.
func (c *Client) CheckHandshake(call *tape.Call, awaitErr error, expected tape.Status) {
	isFirst := !c.handshake.started
	c.handshake.started = true
	if c.err != nil || (!isFirst && call.Method != mcp.Initialize) {
		return
	}
	switch {
	case c.lost[call]:
		c.Fail(c.withMeanwhile(c.transportErr))
	case awaitErr != nil && c.gone:
		c.Fail(startError("the server %s before it answered %s", c.ending.End.Describe(), call.Method))
	case awaitErr != nil:
		c.Fail(c.withMeanwhile(startError("the server did not answer %s within %s", call.Method, c.options.Timeout)))
	case call.Status == tape.OK:
		c.handshake.owesInitialized = call.Method == mcp.Initialize
	case expected == tape.OK, c.transportErr != nil && expected != tape.Failed && expected != tape.Unsupported:
		c.Fail(c.refusalOf(call))
	}
	// Any other refusal may only mean that the server is of the other era.
}

func (c *Client) refusalOf(call *tape.Call) error {
	if c.transportErr != nil {
		return c.transportErr
	}
	return startError("the server refused %s: %.300s", call.Method, call.Error)
}

func (c *Client) withMeta(request, params []byte) []byte {
	request = rawjson.Set(request, rawjson.Quote(mcp.FirstModernVersion), "params", "_meta", mcp.MetaVersion)
	if mcp.Meta(params, mcp.MetaCapabilities) == nil {
		request = rawjson.Set(request, c.capabilities(), "params", "_meta", mcp.MetaCapabilities)
	}
	return rawjson.Set(request, c.info(), "params", "_meta", mcp.MetaClientInfo)
}

func (c *Client) info() []byte {
	return rawjson.Encode(map[string]any{"name": "mcptape", "version": c.options.Version})
}

func (c *Client) capabilities() []byte {
	declared := map[string]any{}
	for _, name := range c.options.Capabilities {
		declared[name] = map[string]any{}
	}
	return rawjson.Encode(declared)
}
