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

// canBeAsked is false for a client that has said it lacks the capability.
func (p *playback) canBeAsked(recorded *tape.Call) bool {
	needed, declared := mcp.ClientCapability(recorded.Method), p.live.profile.capabilities
	return needed == "" || declared == nil || rawjson.Get(declared, needed) != nil
}

func (c *Client) newAskID(reply chan mcp.Message) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastAskID++
	id := []byte(strconv.Itoa(c.lastAskID))
	if reply != nil {
		c.replies[mcp.IDKey(id)] = reply
	}
	return id
}

// ask makes one of the server's recorded requests, and returns the client's
// reply, or why the call cannot go on. Nothing waits for roots or a ping: a
// server sends those on timers, so they may only have met this call by chance.
func (p *playback) ask(ctx context.Context, recorded *tape.Call, send func([]byte)) (reply mcp.Message, why string) {
	switch decides := decidesAnswer(recorded); {
	case !p.canBeAsked(recorded) && decides:
		return reply, fmt.Sprintf("the recorded answer needed %s, and this client lacks that capability", recorded.Method)
	case !p.canBeAsked(recorded):
		return reply, ""
	case !decides:
		send(p.adapt(recorded.Request.Msg, p.newAskID(nil)))
		return reply, ""
	}
	replies := make(chan mcp.Message, 1)
	send(p.adapt(recorded.Request.Msg, p.newAskID(replies)))
	select {
	case reply = <-replies:
	case <-ctx.Done():
	case <-p.ctx.Done():
	}
	if reply.Raw == nil && len(replies) > 0 {
		reply = <-replies
	}
	if reply.Raw == nil {
		return reply, "the client did not reply to " + recorded.Method
	}
	return reply, ""
}

func decidesAnswer(ask *tape.Call) bool {
	return ask.Method != mcp.ListRoots && ask.Method != mcp.Ping && ask.Status.IsAnswered()
}

// follow returns the recording in which the client replied as this one has so
// far, and the index of its cue for the last reply.
func (p *playback) follow(equals []*entry, current *entry, at int, replies []mcp.Message) (_ *entry, cue int, why string) {
	for _, e := range append([]*entry{current}, equals...) {
		if cue, ok := p.repliedSo(e, replies); ok {
			return e, cue, ""
		}
	}
	ask, reply := current.during()[at].ask, replies[len(replies)-1]
	changes := p.replyChanges(current, ask, reply)
	if len(changes) == 0 {
		return current, at, "" // an earlier reply differed, and was let pass
	}
	why = fmt.Sprintf("the reply to %s differs from the recorded one at %s", ask.Method, changes[0].Path)
	// A model never says the same twice, but a person who declines must not be told that it was done.
	if ask.Method == mcp.Sample && !p.server.Strict && (reply.Error == nil) == (ask.Error == nil) {
		p.server.Warnf("%s: %s; answering as recorded", p.live.Label, why)
		return current, at, ""
	}
	return current, at, why
}

func (p *playback) repliedSo(e *entry, replies []mcp.Message) (at int, ok bool) {
	for i, cue := range e.during() {
		if cue.ask == nil {
			continue
		}
		if len(p.replyChanges(e, cue.ask, replies[0])) > 0 {
			break
		}
		if replies = replies[1:]; len(replies) == 0 {
			return i, true
		}
	}
	return 0, false
}

func (p *playback) replyChanges(e *entry, ask *tape.Call, reply mcp.Message) []compare.Change {
	if reply.Raw == nil && !decidesAnswer(ask) {
		return nil
	}
	live := *ask
	live.Result, live.Error = reply.Result, reply.Error
	changes, err := e.session.comparer.Answers(ask, &live)
	if err != nil {
		p.server.Warnf("%v", err)
		return []compare.Change{{Path: compare.Path{"result"}}}
	}
	return changes
}
