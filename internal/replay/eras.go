package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// respondLegacy answers what any server of the legacy era must, and returns nil for the rest.
func (c *Client) respondLegacy(r request) *Response {
	switch r.Method {
	case mcp.Discover:
		return answerWith(mcp.NewError(r.ID, mcp.CodeMethodNotFound, "Method not found", nil))
	case mcp.Initialize:
		c.profile = r.profile
		return c.recordedOr(r, c.server.facts.initializeResult(r.profile.version))
	case mcp.SetLogLevel:
		c.logLevel = rawjson.GetString(r.Params, "level")
		fallthrough
	case mcp.Ping:
		if c.lookUp(r.Label, r.Params, false) == nil {
			return answerWith(mcp.NewResult(r.ID, []byte(`{}`)))
		}
	case mcp.Subscribe:
		c.subscribed = append(c.subscribed, r.Name)
	case mcp.Unsubscribe:
		c.subscribed = slices.DeleteFunc(c.subscribed, func(uri string) bool { return uri == r.Name })
	}
	return nil
}

// respondModern is respondLegacy for the modern era, which also checks each request's _meta.
func (c *Client) respondModern(r request) *Response {
	f := &c.server.facts
	missing := mcp.MissingMeta(r.Params)
	switch {
	case r.Method == mcp.Initialize && missing != "":
		return c.unsupported(r)
	case missing != "":
		response := answerWith(mcp.NewError(r.ID, mcp.CodeInvalidParams, fmt.Sprintf("mcptape: params._meta lacks %q", missing), nil))
		response.Malformed = true
		return response
	case r.Method != mcp.Initialize && !slices.Contains(f.versions, r.profile.version):
		return c.unsupported(r)
	case (r.Method == mcp.Initialize || mcp.IsLegacyOnly(r.Method)) && c.lookUp(r.Label, r.Params, true) == nil:
		return answerWith(mcp.NewError(r.ID, mcp.CodeMethodNotFound, "Method not found", nil))
	case r.Method == mcp.Discover:
		return c.recordedOr(r, f.discoverResult())
	case r.Method == mcp.Listen:
		return c.listen(r)
	}
	return nil
}

func (c *Client) unsupported(r request) *Response {
	f := &c.server.facts
	return answerWith(mcp.NewError(r.ID, mcp.CodeUnsupportedVersion, fmt.Sprintf("mcptape: the tape speaks protocol version %s", strings.Join(f.versions, ", ")),
		map[string]any{"supported": f.supported(), "requested": r.profile.version}))
}

// recordedOr answers a handshake from the tape whoever the client is, or else with result.
func (c *Client) recordedOr(r request, result []byte) *Response {
	var equals []*entry
	if g := c.lookUp(r.Label, r.Params, r.modern); g != nil {
		equals = g.entries
	} else if index := c.server.byLabel[r.Label]; index != nil {
		for _, g := range index.groups {
			if g.key.modern == r.modern {
				equals = append(equals, g.entries...)
			}
		}
	}
	equals = slices.DeleteFunc(slices.Clone(equals), func(e *entry) bool {
		call, err := e.call.Load()
		// A refusal is played only if that is all that the server ever did.
		return err != nil || (call.Status != tape.OK && (c.server.facts.features != nil || call.Status != tape.Failed))
	})
	if len(equals) == 0 {
		return answerWith(mcp.NewResult(r.ID, result))
	}
	return c.play(r, match{c.choose(equals, r), equals})
}

// negotiate agrees to the live client's version if the recorded server agreed to
// the recorded client's, and the live one is older: it may know no other.
func negotiate(answer []byte, recorded *tape.Call, asked string) []byte {
	agreed := rawjson.GetString(recorded.Result, "protocolVersion")
	if agreed == rawjson.GetString(recorded.Params, "protocolVersion") && mcp.IsLegacyVersion(asked) && asked < agreed {
		return rawjson.Set(answer, rawjson.Quote(asked), "result", "protocolVersion")
	}
	return answer
}
