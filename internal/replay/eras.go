package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// respondByProtocol answers what any server of the request's era must, whatever is
// on the tape. It returns nil for a request that is matched in the ordinary way.
func (c *Client) respondByProtocol(r request) *Response {
	if r.modern {
		return c.respondModern(r)
	}
	return c.respondLegacy(r)
}

func (c *Client) respondLegacy(r request) *Response {
	switch r.Method {
	case mcp.Discover:
		return methodNotFound(r)
	case mcp.Initialize:
		c.profile = r.profile
		if c.upstream != nil {
			c.upstream.initialize = r.sent
		}
		return c.handshake(r, c.server.facts.initializeResult(r.profile.version))
	case mcp.SetLogLevel:
		c.logLevel = rawjson.GetString(r.Params, "level")
		return c.emptyResultUnlessRecorded(r)
	case mcp.Ping:
		return c.emptyResultUnlessRecorded(r)
	case mcp.Subscribe:
		c.subscribed[r.Name] = true
	case mcp.Unsubscribe:
		delete(c.subscribed, r.Name)
	}
	return nil
}

func (c *Client) respondModern(r request) *Response {
	f := &c.server.facts
	isInitialize := r.Method == mcp.Initialize
	isLegacyMethod := isInitialize || mcp.IsLegacyOnly(r.Method)
	missing := mcp.MissingMeta(r.Params)
	switch {
	case missing != "" && isInitialize:
		// A client of the legacy era is told which versions it could use.
		return c.unsupportedVersion(r)
	case missing != "":
		why := fmt.Sprintf("mcptape: params._meta lacks %q", missing)
		response := answerWith(mcp.NewError(r.ID, mcp.CodeInvalidParams, why, nil))
		response.Malformed = true
		return response
	case !isInitialize && !slices.Contains(f.versions, r.profile.version):
		return c.unsupportedVersion(r)
	case isLegacyMethod && !c.isRecorded(r):
		return methodNotFound(r)
	case r.Method == mcp.Discover:
		return c.handshake(r, f.discoverResult())
	case r.Method == mcp.Listen:
		return c.listen(r)
	}
	return nil
}

func (c *Client) isRecorded(r request) bool {
	return len(c.server.lookUp(r.topic(), r.Params)) > 0
}

func (c *Client) emptyResultUnlessRecorded(r request) *Response {
	if c.isRecorded(r) {
		return nil
	}
	return answerWith(mcp.NewResult(r.ID, []byte(`{}`)))
}

func methodNotFound(r request) *Response {
	return answerWith(mcp.NewError(r.ID, mcp.CodeMethodNotFound, "Method not found", nil))
}

func (c *Client) unsupportedVersion(r request) *Response {
	f := &c.server.facts
	why := "mcptape: the tape speaks protocol version " + strings.Join(f.versions, ", ")
	data := map[string]any{"supported": f.supported(), "requested": r.profile.version}
	return answerWith(mcp.NewError(r.ID, mcp.CodeUnsupportedVersion, why, data))
}

// handshake answers initialize or server/discover from the tape, or with madeUp if the tape has no usable answer.
func (c *Client) handshake(r request, madeUp []byte) *Response {
	recorded := c.server.handshakesFor(r)
	if len(recorded.usable) > 0 {
		return c.play(r, c.choose([]group{recorded.usable}, r))
	}
	if recorded.cut != nil {
		// An error would make all the rest of the tape useless.
		use := Use{Outcome: Missed, Request: r.Call, Why: recorded.cut.Error()}
		c.server.countMiss(use, fmt.Sprintf("%s: %v; answering with a made-up one", r.Label, recorded.cut))
	}
	return answerWith(mcp.NewResult(r.ID, madeUp))
}

// handshakes are the recordings that can answer a handshake.
type handshakes struct {
	usable group
	cut    error // set if one is not usable because it was cut short
}

// handshakesFor returns the handshakes of the same client, or else those of any client of its era.
// It accepts a failed handshake only if the server never did anything else.
func (s *Server) handshakesFor(r request) *handshakes {
	g := s.lookUp(r.topic(), r.Params)
	if len(g) == 0 {
		g = s.handshakes[r.topic()]
	}
	p := s.poolOf(g)
	if p.handshakes != nil {
		return p.handshakes
	}
	p.handshakes = &handshakes{}
	var unanswered group
	neverWorked := s.facts.features == nil
	for _, e := range g {
		switch call, err := e.call.Load(); {
		case err != nil:
		case isCut(call.Answer):
			p.handshakes.cut = cutError("the recorded answer", call.Answer)
		case call.Status == tape.OK, call.Error != nil && neverWorked:
			p.handshakes.usable = append(p.handshakes.usable, e)
		case call.Status == tape.NoAnswer && s.Timing:
			unanswered = append(unanswered, e)
		}
	}
	if p.handshakes.usable == nil {
		p.handshakes.usable = unanswered // the server hung or crashed as it started
	}
	return p.handshakes
}

// negotiate agrees to the live client's version if that is older than the recorded one, since the
// client may know no other. It does so only if the recorded server agreed to its own client's version.
func negotiate(answer []byte, recorded *tape.Call, asked string) []byte {
	agreed := rawjson.GetString(recorded.Result, "protocolVersion")
	serverAgreed := agreed == rawjson.GetString(recorded.Params, "protocolVersion")
	if serverAgreed && mcp.IsLegacyVersion(asked) && asked < agreed {
		return rawjson.Set(answer, rawjson.Quote(asked), "result", "protocolVersion")
	}
	return answer
}
