package replay

import (
	"bytes"
	"context"
	"sync"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Client is one live client's position on the tape. It is safe for concurrent use.
type Client struct {
	server *Server
	ctx    context.Context // ends when the client has gone
	push   func(msg []byte)
	// hurry is closed when recorded delays are no longer waited out.
	hurry <-chan struct{}
	// isShared means that this is all the HTTP clients without a session, whose ids may collide.
	isShared bool
	overHTTP bool
	upstream *upstream // nil unless misses are forwarded

	mu sync.Mutex // guards all that follows

	// What the client has said about itself.
	session           tape.Session
	profile           profile // from its initialize
	usesRecordedPaths bool
	logLevel          string
	subscribed        map[string]bool

	// What it has used of the tape.
	*history                // guarded by the server's lock too
	notified map[string]int // how often a notification has come, by method

	// What is in progress.
	listeners     map[*listener]bool
	playing       map[string]*context.CancelFunc // by the id of the client's request
	awaited       map[string]chan mcp.Message    // by the id of the server's request
	lastRequestID int
}

// NewClient returns a client at the start of the tape. Push gets the messages
// that belong to no request. Ctx ends the waits for the client's replies.
func (s *Server) NewClient(ctx context.Context, push func(msg []byte)) *Client {
	c := &Client{
		server:     s,
		ctx:        ctx,
		push:       push,
		hurry:      ctx.Done(),
		subscribed: map[string]bool{},
		history:    newHistory(),
		notified:   map[string]int{},
		listeners:  map[*listener]bool{},
		playing:    map[string]*context.CancelFunc{},
		awaited:    map[string]chan mcp.Message{},
	}
	if s.place != nil {
		c.history = s.place.history
	}
	if s.startReal != nil {
		c.upstream = newUpstream(c)
	}
	return c
}

// Receive takes a message or batch, and returns nil if it needs no answer.
// Modern says that the transport has declared the modern era.
func (c *Client) Receive(raw []byte, modern bool) *Response {
	raw = bytes.TrimSpace(raw)
	messages, err := mcp.Split(raw)
	switch {
	case err != nil:
		return answerWith(mcp.NewError(nil, mcp.CodeParse, "mcptape: "+err.Error(), nil))
	case len(messages) == 0:
		return answerWith(mcp.NewError(nil, mcp.CodeInvalidRequest, "mcptape: the batch is empty", nil))
	case raw[0] != '[':
		return c.receive(messages[0], modern)
	}
	var responses []*Response
	for _, m := range messages {
		if response := c.receive(m, modern); response != nil {
			responses = append(responses, response)
		}
	}
	return batchOf(responses)
}

func (c *Client) receive(m mcp.Message, modern bool) *Response {
	switch m.Kind {
	case mcp.Request:
		return c.receiveRequest(m, modern)
	case mcp.Notification:
		c.receiveNotification(m)
	case mcp.Answer:
		c.receiveReply(m)
	case mcp.Malformed:
		return answerWith(mcp.NewError(m.ID, mcp.CodeInvalidRequest, "mcptape: not a JSON-RPC message", nil))
	}
	return nil
}

// receiveRequest chooses the answer at once, so that requests consume recordings in the order they came.
func (c *Client) receiveRequest(m mcp.Message, modern bool) *Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.newRequest(m, modern)
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	var response *Response
	fault, delay := c.faultsFor(r)
	if fault != nil {
		response = c.strike(r, fault)
	} else {
		response = c.respond(r)
	}
	if delay > 0 {
		response.delayBy(delay)
	}
	if response.Waits && !response.Open {
		c.makeCancellable(r.ID, response)
	}
	return response
}

// makeCancellable lets the client cancel a response, also before its Play starts.
func (c *Client) makeCancellable(id []byte, response *Response) {
	callCtx, cancel := context.WithCancel(context.Background())
	forget := c.cancelOnNotice(id, cancel)
	play := response.Play
	response.Play = func(ctx context.Context, send func([]byte)) {
		stop := context.AfterFunc(ctx, cancel)
		defer stop()
		defer cancel()
		defer forget()
		play(callCtx, send)
	}
}

func (c *Client) newRequest(m mcp.Message, modernTransport bool) request {
	r := request{profile: c.profile, sent: m.Params}
	if moved := c.server.elsewhere; moved != nil {
		m.Params = moved.toIndex.JSON(m.Params)
		m.Name = moved.toIndex.Text(m.Name)
	}
	r.Call = &tape.Call{
		N:       1,
		Session: &c.session,
		From:    tape.Client,
		ID:      m.ID,
		Method:  m.Method,
		Name:    m.Name,
		Label:   m.Label(),
		Params:  m.Params,
	}
	// The request decides the era only if the tape has both.
	f := &c.server.facts
	r.modern = f.modern
	if f.modern && f.legacy {
		r.modern = modernTransport || m.Method == mcp.Discover || mcp.IsModern(m.Params)
	}
	if r.modern || m.Method == mcp.Initialize {
		declared := mcp.ProfileOf(m.Method, m.Params)
		r.profile = profile{declared.Version, declared.Capabilities}
	}
	return r
}

// receiveReply passes a reply to the playback that waits for it, if there is one.
func (c *Client) receiveReply(m mcp.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := mcp.IDKey(m.ID)
	if replies := c.awaited[id]; replies != nil {
		delete(c.awaited, id)
		replies <- m
	}
}

// receiveNotification plays what the server sent after the same notification on the tape.
func (c *Client) receiveNotification(m mcp.Message) {
	if m.Method == mcp.Cancelled {
		c.cancel(rawjson.Get(m.Params, "requestId"))
	}
	if p, events := c.chooseReaction(m.Method); p != nil {
		p.playBetweenCalls(events)
	}
}

func (c *Client) cancel(id []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.playing[mcp.IDKey(id)]; cancel != nil {
		(*cancel)()
	}
}

// cancelOnNotice lets a notification of the client cancel a request, until forget is called.
// It must be called with c.mu held, and forget without.
func (c *Client) cancelOnNotice(id []byte, cancel context.CancelFunc) (forget func()) {
	if c.isShared {
		return func() {} // nothing says whose request the notification means
	}
	key := mcp.IDKey(id)
	c.playing[key] = &cancel
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.playing[key] == &cancel { // or else the id is in use again
			delete(c.playing, key)
		}
	}
}

// chooseReaction returns the events that followed a notification in the session
// that fits this client best. The playback is nil if no session has the notification.
func (c *Client) chooseReaction(method string) (*playback, []event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	reactors := c.server.reactors[method]
	if reactors == nil {
		return nil, nil
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	best := c.bestOf(reactors, profileKey{}).entry.session
	chosen := nthOrLast(best.reactions[method], c.notified[method])
	c.notified[method]++
	return c.newPlayback(request{Call: &tape.Call{}, profile: c.profile}, best), chosen.events
}
