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
	uris   map[string]bool // the resources in filter
	send   func([]byte)
	// recorded is the subscription on the tape that it equals, or nil.
	recorded *entry
	closed   chan struct{} // closed once the server has ended it
}

// listen acknowledges any subscription, as recorded if it was. The changes that
// the subscription then gets depend on the calls that are replayed, as they did live.
func (c *Client) listen(r request) *Response {
	l := &listener{id: r.ID, filter: rawjson.Get(r.Params, "notifications"), uris: map[string]bool{}}
	l.closed = make(chan struct{})
	if l.filter == nil {
		l.filter = []byte(`{}`)
	}
	for _, uri := range rawjson.Elements(rawjson.Get(l.filter, "resourceSubscriptions")) {
		l.uris[rawjson.String(uri)] = true
	}
	ack := mcp.NewRequest(nil, mcp.Acknowledged, fmt.Appendf(nil, `{"notifications":%s}`, l.filter))
	equals, _ := c.exact(r) // a rule that fails only means that the acknowledgement is made up
	if len(equals) == 0 {
		return c.newPlayback(r, nil).openStream(l, ack, nil)
	}

	found := c.choose(equals, r)
	e := found.entry
	if call, err := e.call.Load(); err != nil || call.Status != tape.Open {
		// The recorded stream was refused or ended, so it is played like any other call.
		return c.play(r, found)
	}
	l.recorded = e
	p := c.newPlayback(r, e.session)
	for _, sent := range e.during() {
		part, _ := sent.notification.Load()
		if mcp.Parse(part.Msg).Method == mcp.Acknowledged && !c.server.withholds(mcp.Acknowledged, part) {
			ack = p.adapt(part.Msg, nil)
		}
	}
	return p.openStream(l, ack, e.after())
}

// openStream returns a response that sends ack and then events, and stays open for later changes.
func (p *playback) openStream(l *listener, ack []byte, events []event) *Response {
	play := func(ctx context.Context, send func([]byte)) {
		ctx, cancel := context.WithCancel(ctx)
		l.ctx = ctx
		l.send = send
		forget := p.addListener(l, ack, cancel)
		context.AfterFunc(ctx, func() {
			p.removeListener(l)
			forget()
		})
		p.playBetweenCalls(events)
	}
	return &Response{Streams: true, Open: true, Closed: l.closed, Play: play}
}

// addListener sends ack under the lock, so that no change is sent before it or lost after it.
func (c *Client) addListener(l *listener, ack []byte, cancel context.CancelFunc) (forget func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l.send(l.tag(ack))
	c.listeners[l] = true
	return c.cancelOnNotice(l.id, cancel)
}

func (c *Client) removeListener(l *listener) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.listeners, l)
}

// closeListeners sends what ended a recorded subscription to the live ones that stand for it.
func (p *playback) closeListeners(e event) {
	part, err := e.notification.Load()
	if err != nil {
		p.server.Warnf("%v", err)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.listeners {
		switch {
		case l.recorded != e.closes || l.ctx.Err() != nil:
		case part.Role == tape.Notification: // a cancellation, which a result may follow
			l.send(rawjson.Set(p.adapt(part.Msg, nil), l.id, "params", "requestId"))
		default:
			l.send(rawjson.Replace(p.adapt(part.Msg, l.id), l.id, "result", "_meta", mcp.MetaSubscription))
			delete(p.listeners, l)
			close(l.closed)
		}
	}
}

// tag marks a message as belonging to this subscription.
func (l *listener) tag(msg []byte) []byte {
	return rawjson.Set(msg, l.id, "params", "_meta", mcp.MetaSubscription)
}

func (l *listener) wants(m mcp.Message) bool {
	if m.Method == mcp.ResourceUpdated {
		return covers(l.uris, m.Name)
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
func (p *playback) route(m mcp.Message, recorded tape.Part) {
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
	listeners = slices.DeleteFunc(listeners, func(l *listener) bool { return l.ctx.Err() != nil || !l.wants(m) })
	if len(listeners) == 0 || p.server.withholds(m.Method, recorded) {
		return
	}
	for _, l := range listeners {
		l.send(l.tag(m.Raw))
	}
}
