package replay

import (
	"context"
	"fmt"
	"strconv"

	"github.com/mcptape/mcptape/internal/compare"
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
	if !p.canBeAsked(recorded) {
		err := fmt.Errorf("the recorded answer needed %s, and this client lacks that capability", recorded.Method)
		return mcp.Message{}, err
	}
	replies := make(chan mcp.Message, 1)
	send(p.adapt(recorded.Request.Msg, p.newRequestID(replies)))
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
	if p.canBeAsked(recorded) {
		send(p.adapt(recorded.Request.Msg, p.newRequestID(nil)))
	}
}

// decidesAnswer reports whether a call's answer depends on the reply to a request of the server's.
// Servers send ping and roots/list on timers, so those may have come during the call by chance.
func decidesAnswer(asked *tape.Call) bool {
	return asked.Method != mcp.ListRoots && asked.Method != mcp.Ping && asked.Status.IsAnswered()
}

// canBeAsked is false for a client that has declared its capabilities, and lacks the one needed.
func (p *playback) canBeAsked(recorded *tape.Call) bool {
	needed := mcp.ClientCapability(recorded.Method)
	declared := p.live.profile.capabilities
	return needed == "" || declared == nil || rawjson.Get(declared, needed) != nil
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

// followReplies returns where to go on after the client's latest reply. If the user accepted in one
// recording of a call and declined in another, a client that declines is moved to the second.
func (p *playback) followReplies(at position, equals []*entry, replies []mcp.Message) (position, error) {
	for _, e := range append([]*entry{at.entry}, equals...) {
		if index, ok := p.findReplies(e, replies); ok {
			return position{e, index}, nil
		}
	}
	return at, p.checkReply(at, replies[len(replies)-1])
}

// findReplies reports whether a recording starts with these replies,
// and returns the index of the request that got the last of them.
func (p *playback) findReplies(recording *entry, replies []mcp.Message) (index int, ok bool) {
	matched := 0
	for i, e := range recording.during() {
		if !e.isRequest() {
			continue
		}
		if len(p.replyChanges(recording, e.request, replies[matched])) > 0 {
			return 0, false
		}
		matched++
		if matched == len(replies) {
			return i, true
		}
	}
	return 0, false
}

// checkReply returns an error if a reply differs from the recorded one so that the recorded answer would be wrong.
func (p *playback) checkReply(at position, reply mcp.Message) error {
	asked := at.event().request
	changes := p.replyChanges(at.entry, asked, reply)
	if len(changes) == 0 {
		return nil // only an earlier reply differed, and that was allowed
	}
	err := fmt.Errorf("the reply to %s differs from the recorded one at %s", asked.Method, changes[0].Path)
	// A model never says the same twice, but a person who declines must not be told that it was done.
	sameOutcome := (reply.Error == nil) == (asked.Error == nil)
	if asked.Method == mcp.Sample && sameOutcome && !p.server.Strict {
		p.server.Warnf("%s: %s; answering as recorded", p.live.Label, err.Error())
		return nil
	}
	return err
}

func (p *playback) replyChanges(e *entry, asked *tape.Call, reply mcp.Message) []compare.Change {
	if reply.Raw == nil && !decidesAnswer(asked) {
		return nil
	}
	live := *asked
	live.Result = reply.Result
	live.Error = reply.Error
	changes, err := e.session.comparer.Answers(asked, &live)
	if err != nil {
		p.server.Warnf("%v", err)
		return []compare.Change{{Path: compare.Path{"result"}}}
	}
	return changes
}
