package drive

import (
	"fmt"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// handshake is how far the session has been opened.
type handshake struct {
	started          bool
	owesInitialized  bool // initialize was answered, and notifications/initialized not yet sent
	suppliesMeta     bool // the session is modern, and the plan's requests may not be
	suppliedRequests int
}

func (c *client) newID() []byte {
	c.suppliedRequests++
	return fmt.Appendf(nil, `"mcptape-%d"`, c.suppliedRequests)
}

func (c *client) info() []byte {
	return rawjson.Encode(map[string]any{"name": "mcptape", "version": c.Version})
}

// prepareFor supplies what must come before next, if the plan lacks it.
func (c *client) prepareFor(next mcp.Message) {
	switch {
	case c.stopped():
		return
	case c.started:
	case next.Method == mcp.Discover:
		c.suppliesMeta = true
	case mcp.IsModern(next.Params):
		// Nothing must come first, but this tells a server that cannot start from one that a call kills.
		c.supply(mcp.Discover, rawjson.Set(nil, rawjson.Delete(rawjson.Get(next.Params, "_meta"), "progressToken"), "_meta"))
		c.suppliesMeta = true
	case next.Method != mcp.Initialize:
		c.openInEitherEra()
	}
	if next.Method == mcp.Initialize {
		c.suppliesMeta = false
	}
	if c.owesInitialized && next.Method != mcp.Initialized && !c.stopped() {
		c.send(mcp.NewRequest(nil, mcp.Initialized, nil))
	}
	c.owesInitialized = false
}

// openInEitherEra tries initialize first, because more clients can replay a legacy tape.
func (c *client) openInEitherEra() {
	params := fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":%s,"clientInfo":%s}`, mcp.LastLegacyVersion, c.plan.capabilities(), c.info())
	initialize := c.supply(mcp.Initialize, params)
	if c.owesInitialized = initialize.Status == tape.OK; c.owesInitialized || c.stopped() {
		return
	}
	c.suppliesMeta = true
	if c.supply(mcp.Discover, nil).Status != tape.OK {
		c.refused(initialize)
	}
}

func (c *client) supply(method string, params []byte) *tape.Call {
	msg := mcp.NewRequest(c.newID(), method, params)
	result := &Result{Live: c.send(c.withMeta(msg, mcp.Parse(msg)))[0].Call}
	c.awaitHandshake(result)
	return result.Live
}

func (c *client) awaitHandshake(result *Result) {
	first, recorded, live := !c.started, result.Recorded, result.Live
	c.started = true
	switch answered := c.awaitAnswer(result, time.Now().Add(c.Timeout)); {
	case c.err != nil, !first && live.Method != mcp.Initialize:
	case c.broken[live]:
		c.err = c.lastErr
	case !answered && c.gone:
		c.err = &StartError{Reason: fmt.Sprintf("the server %s before it answered %s", c.outcome.End.Describe(), live.Method)}
	case !answered:
		c.err = &StartError{Reason: fmt.Sprintf("the server did not answer %s within %s", live.Method, c.Timeout)}
	case live.Status == tape.OK:
		c.owesInitialized = live.Method == mcp.Initialize
	case c.lastErr != nil && (recorded == nil || recorded.Status != tape.Failed), recorded != nil && recorded.Status == tape.OK:
		c.refused(live)
	}
}

func (c *client) refused(live *tape.Call) {
	switch {
	case c.err != nil:
	case c.lastErr != nil:
		c.err = c.lastErr
	default:
		c.err = &StartError{Reason: fmt.Sprintf("the server refused %s: %.300s", live.Method, live.Error)}
	}
}

func (c *client) withMeta(msg []byte, m mcp.Message) []byte {
	if !c.suppliesMeta || m.Kind != mcp.Request || mcp.IsModern(m.Params) {
		return msg
	}
	msg = rawjson.Set(msg, rawjson.Quote(mcp.FirstModernVersion), "params", "_meta", mcp.MetaVersion)
	if mcp.Meta(m.Params, mcp.MetaCapabilities) == nil {
		msg = rawjson.Set(msg, c.plan.capabilities(), "params", "_meta", mcp.MetaCapabilities)
	}
	return rawjson.Set(msg, c.info(), "params", "_meta", mcp.MetaClientInfo)
}
