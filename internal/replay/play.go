package replay

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A playback plays what the server sent for one recorded call to one live request.
type playback struct {
	*Client
	live   request
	table  subst.Table
	start  time.Time
	routed map[string]string // change notifications sent, with the subscription they were recorded on
}

func (c *Client) newPlayback(r request, from *session) *playback {
	p := &playback{Client: c, live: r, start: time.Now()}
	if from != nil && !c.verbatim {
		p.table = from.comparer.Table
	}
	return p
}

func (e *entry) during() []cue {
	if e.cues == nil {
		return nil
	}
	return e.cues.during
}

func (c *Client) play(r request, found match) *Response {
	recorded, err := found.entry.call.Load()
	if err != nil {
		return answerWith(c.miss(r, mcp.CodeInternal, err.Error()))
	}
	during := found.entry.during()
	response := &Response{
		Streams:   len(during) > 0,
		Waits:     c.server.Timing || slices.ContainsFunc(during, func(c cue) bool { return c.ask != nil }),
		ErrorCode: mcp.ErrorCode(recorded.Error),
	}
	if recorded.Answer.Line != nil {
		response.Recorded = recorded.Answer.Line.HTTP
	}
	p := c.newPlayback(r, found.entry.session)
	cancelled, cancel := context.WithCancel(context.Background())
	if response.Waits {
		c.playing[mcp.IDKey(r.ID)] = cancel
	}
	response.Play = func(ctx context.Context, send func([]byte)) {
		defer context.AfterFunc(ctx, cancel)()
		defer p.finish(cancel)
		p.playCall(cancelled, found, recorded, send)
	}
	return response
}

func (p *playback) finish(cancel context.CancelFunc) {
	cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.playing, mcp.IDKey(p.live.ID))
}

func (p *playback) playCall(ctx context.Context, found match, recorded *tape.Call, send func([]byte)) {
	e := found.entry
	var replies []mcp.Message
	for i := 0; i < len(e.during()); i++ {
		cue := e.during()[i]
		if !p.sleepUntil(ctx, cue.delay) {
			return
		}
		if cue.ask == nil {
			p.notify(cue, send)
			continue
		}
		reply, why := p.ask(ctx, cue.ask, send)
		if replies = append(replies, reply); why == "" {
			if e, i, why = p.follow(found.equals, e, i, replies); e != found.entry && why == "" {
				var err error
				if recorded, err = e.call.Load(); err != nil {
					why = err.Error()
				}
			}
		}
		if ctx.Err() != nil {
			return
		} else if why != "" {
			send(p.miss(p.live, mcp.CodeInvalidParams, why))
			return
		}
	}
	if !p.sleepUntil(ctx, recorded.Latency) {
		return
	}
	send(p.answerOf(recorded))
	if e.cues != nil {
		p.playLoose(e.cues.after)
	}
}

func (p *playback) answerOf(recorded *tape.Call) []byte {
	switch {
	case recorded.Answer.Msg == nil && recorded.Error != nil:
		return rawjson.Set(mcp.NewError(p.live.ID, 0, "", nil), recorded.Error, "error")
	case recorded.Answer.Msg == nil:
		why := "call " + strconv.Itoa(recorded.N) + " was recorded without an answer (" + string(recorded.Status) + ")"
		p.server.Warnf("%s: %s", p.live.Label, why)
		return mcp.NewError(p.live.ID, mcp.CodeInternal, "mcptape: "+why, nil)
	}
	answer := p.adapt(recorded.Answer.Msg, p.live.ID)
	if recorded.Method == mcp.Initialize {
		return negotiate(answer, recorded, p.live.profile.version)
	}
	return answer
}

// adapt returns a recorded message for the live client. A hand-written one may lack jsonrpc.
func (p *playback) adapt(msg, id []byte) []byte {
	if msg = p.table.Message(msg); id != nil {
		msg = rawjson.Set(msg, id, "id")
	}
	if !bytes.HasPrefix(msg, []byte(`{"jsonrpc"`)) && rawjson.Get(msg, "jsonrpc") == nil {
		msg = rawjson.Set(msg, []byte(`"2.0"`), "jsonrpc")
	}
	return msg
}

func (p *playback) sleepUntil(ctx context.Context, delay time.Duration) bool {
	if p.server.Timing {
		select {
		case <-time.After(time.Until(p.start.Add(delay))):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// playLoose sends what the server sent between calls. Replies to it decide nothing.
func (p *playback) playLoose(cues []cue) {
	play := func() {
		for _, cue := range cues {
			switch {
			case p.server.Timing && !p.sleepUntil(p.ctx, cue.delay):
				return
			case cue.ask == nil:
				p.notify(cue, p.push)
			case p.canBeAsked(cue.ask):
				p.push(p.adapt(cue.ask.Request.Msg, p.newAskID(nil)))
			}
		}
	}
	if p.start = time.Now(); p.server.Timing {
		go play()
	} else {
		play()
	}
}

func (p *playback) notify(c cue, send func([]byte)) {
	part, err := c.notification.Load()
	if err != nil {
		p.server.Warnf("%v", err)
		return
	}
	msg := p.adapt(part.Msg, nil)
	switch m := mcp.Parse(msg); {
	case m.Method == mcp.Progress:
		if token := mcp.Meta(p.live.Params, "progressToken"); token != nil {
			send(rawjson.Set(msg, token, "params", "progressToken"))
		}
	case m.Method == mcp.Acknowledged, m.Method == mcp.Cancelled:
		// These name ids of the recorded session.
	case mcp.Meta(m.Params, mcp.MetaSubscription) != nil:
		p.route(m)
	case p.wants(m):
		send(msg)
	}
}

func (p *playback) wants(m mcp.Message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch m.Method {
	case mcp.Log:
		level := p.logLevel
		if p.live.modern {
			if level = rawjson.String(mcp.Meta(p.live.Params, mcp.MetaLogLevel)); level == "" {
				return false
			}
		}
		return mcp.LogLevelRank(rawjson.GetString(m.Params, "level")) >= mcp.LogLevelRank(level)
	case mcp.ResourceUpdated:
		return !p.server.facts.subscribes || covers(p.subscribed, m.Name)
	}
	return true
}

// covers reports whether uri is one of the subscribed resources, or lies under one.
func covers(subscribed []string, uri string) bool {
	return slices.ContainsFunc(subscribed, func(prefix string) bool { return strings.HasPrefix(uri, prefix) })
}
