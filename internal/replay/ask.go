package replay

import (
	"context"
	"fmt"
	"strconv"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// ask sends one of the server's recorded requests, and returns the client's reply.
// The reply is empty if the answer does not depend on it.
func (p *playback) ask(ctx context.Context, recorded *tape.Call, send func([]byte)) (mcp.Message, error) {
	if !decidesAnswer(recorded) {
		p.askWithoutWaiting(recorded, send)
		return mcp.Message{}, nil
	}
	if !p.canBeAsked(recorded) && recorded.Error != nil {
		return mcp.Parse(recorded.Answer.Msg), nil // the recorded client could not answer either
	}
	if !p.canBeAsked(recorded) {
		err := fmt.Errorf("the recorded answer needed %s, and this client lacks that capability", recorded.Method)
		return mcp.Message{}, err
	}
	if isCut(recorded.Request) {
		return mcp.Message{}, cutError("the server's "+recorded.Method, recorded.Request)
	}
	replies := make(chan mcp.Message, 1)
	id := p.newRequestID(replies)
	defer p.stopAwaiting(id)
	send(p.adapt(recorded.Request.Msg, id))
	select {
	case reply := <-replies:
		return reply, nil
	case <-ctx.Done():
	case <-p.ctx.Done():
	}
	if len(replies) > 0 {
		return <-replies, nil // the client replied just before it left
	}
	return mcp.Message{}, fmt.Errorf("the client did not reply to %s", recorded.Method)
}

func (p *playback) askWithoutWaiting(recorded *tape.Call, send func([]byte)) {
	if p.canBeAsked(recorded) && !p.server.withholds(recorded.Method, recorded.Request) {
		send(p.adapt(recorded.Request.Msg, p.newRequestID(nil)))
	}
}

// decidesAnswer reports whether a call's answer depends on the reply to a request of the server's.
// Servers send ping and roots/list on timers, so those may have come during the call by chance.
func decidesAnswer(asked *tape.Call) bool {
	return asked.Method != mcp.ListRoots && asked.Method != mcp.Ping && asked.Status.IsAnswered()
}

// canBeAsked is false for a client whose handshake lacks the capability. A script may have no handshake at all.
func (p *playback) canBeAsked(recorded *tape.Call) bool {
	declared := p.live.profile
	hasNoHandshake := declared.version == "" && declared.capabilities == nil
	return hasNoHandshake || mcp.MissingCapability(declared.capabilities, recorded.Method, recorded.Params) == nil
}

// lacksCapability returns a miss if a recorded result of the modern era asks what the client has not declared.
func lacksCapability(r request, recorded *tape.Call) *miss {
	if !r.modern {
		return nil
	}
	missing := mcp.MissingForInput(r.profile.capabilities, recorded.Result)
	if missing == nil {
		return nil
	}
	return &miss{
		code: mcp.CodeMissingCapability,
		why:  fmt.Sprintf("the recorded answer asks for input, and this client lacks the capabilities %s", missing),
		data: map[string]any{"requiredCapabilities": rawjson.Decode(missing)},
	}
}

// newRequestID returns an id for a request to the client. The reply is sent to replies, unless that is nil.
func (c *Client) newRequestID(replies chan mcp.Message) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastRequestID++
	id := []byte(strconv.Itoa(c.lastRequestID))
	if replies != nil {
		c.awaited[mcp.IDKey(id)] = replies
	}
	return id
}

// stopAwaiting forgets a request to the client, whether or not it was answered.
func (c *Client) stopAwaiting(id []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.awaited, mcp.IDKey(id))
}
