package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A listener is an open subscriptions/listen stream.
type listener struct {
	ctx    context.Context
	id     []byte
	filter []byte
	send   func([]byte)
}

// listen acknowledges any subscription, as recorded if it was. What it then
// hears depends on the calls that are replayed, as it did live.
func (c *Client) listen(r request) *Response {
	l := &listener{id: r.ID, filter: rawjson.Get(r.Params, "notifications")}
	if l.filter == nil {
		l.filter = []byte(`{}`)
	}
	ack := mcp.NewRequest(nil, mcp.Acknowledged, fmt.Appendf(nil, `{"notifications":%s}`, l.filter))
	p, after := c.newPlayback(r, nil), []cue(nil)
	if equals, _ := c.exact(r); len(equals) > 0 {
		e := c.choose(equals, r)
		if call, err := e.call.Load(); err != nil || call.Status != tape.Open {
			return c.play(r, match{e, equals})
		}
		if p = c.newPlayback(r, e.session); e.cues != nil {
			after = e.cues.after
		}
		for _, cue := range e.during() {
			if part, _ := cue.notification.Load(); mcp.Parse(part.Msg).Method == mcp.Acknowledged {
				ack = p.adapt(part.Msg, nil)
			}
		}
	}
	return &Response{Streams: true, Open: true, Play: func(ctx context.Context, send func([]byte)) {
		ctx, cancel := context.WithCancel(ctx)
		l.ctx, l.send = ctx, send
		// Under the lock, so that no change is sent before the acknowledgement or lost after it.
		c.mu.Lock()
		send(l.tag(ack))
		c.listeners[l], c.playing[mcp.IDKey(r.ID)] = true, cancel
		c.mu.Unlock()
		context.AfterFunc(ctx, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.listeners, l)
		})
		p.playLoose(after)
	}}
}

func (l *listener) tag(msg []byte) []byte {
	return rawjson.Set(msg, l.id, "params", "_meta", mcp.MetaSubscription)
}

func (l *listener) wants(m mcp.Message) bool {
	if m.Method == mcp.ResourceUpdated {
		var uris []string
		for _, uri := range rawjson.Elements(rawjson.Get(l.filter, "resourceSubscriptions")) {
			uris = append(uris, rawjson.String(uri))
		}
		return covers(uris, m.Name)
	}
	for _, list := range []string{"tools", "prompts", "resources"} {
		if m.Method == "notifications/"+list+"/list_changed" {
			return string(rawjson.Get(l.filter, list+"ListChanged")) == "true"
		}
	}
	return true
}

// route sends a change to the live listeners that want it. One change that was
// recorded on several subscriptions is sent once.
func (p *playback) route(m mcp.Message) {
	change := m.Label()
	subscription := mcp.IDKey(mcp.Meta(m.Params, mcp.MetaSubscription))
	if first, seen := p.routed[change]; seen && first != subscription {
		return
	}
	if p.routed == nil {
		p.routed = map[string]string{}
	}
	p.routed[change] = subscription
	p.mu.Lock()
	listeners := slices.Collect(maps.Keys(p.listeners))
	p.mu.Unlock()
	for _, l := range listeners {
		if l.ctx.Err() == nil && l.wants(m) {
			l.send(l.tag(m.Raw))
		}
	}
}
