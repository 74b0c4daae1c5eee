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

	mu        sync.Mutex
	session   tape.Session
	profile   profile // from its initialize
	verbatim  bool    // it uses the recorded paths
	fit       map[*session]int
	played    map[*entry]bool
	positions map[*entry]int
	loosely   map[*group]int
	notified  map[string]int

	logLevel   string
	subscribed []string
	listeners  map[*listener]bool
	playing    map[string]context.CancelFunc
	replies    map[string]chan mcp.Message
	lastAskID  int
}

// NewClient returns a client at the start of the tape. Push gets the messages
// that belong to no request. Ctx ends the waits for the client's replies.
func (s *Server) NewClient(ctx context.Context, push func(msg []byte)) *Client {
	return &Client{
		server: s, ctx: ctx, push: push,
		fit: map[*session]int{}, played: map[*entry]bool{}, positions: map[*entry]int{}, loosely: map[*group]int{}, notified: map[string]int{},
		listeners: map[*listener]bool{}, playing: map[string]context.CancelFunc{}, replies: map[string]chan mcp.Message{},
	}
}

// A Response is how one request will be answered.
type Response struct {
	// Play sends what belongs to the request, its answer last.
	Play func(ctx context.Context, send func(msg []byte))
	// Waits means that Play may wait for the client or the clock.
	Waits bool
	// Streams means that Play sends more than the answer.
	Streams bool
	// Open means that send is used after Play has returned, until ctx ends.
	Open bool
	// Recorded is the HTTP response that the answer came in, if it was recorded over HTTP.
	Recorded *tape.HTTP
	// Malformed means that the request lacks what its era requires.
	Malformed bool
	// ErrorCode is that of the answer, if it is known to be an error.
	ErrorCode int
}

func answerWith(msg []byte) *Response {
	return &Response{Play: func(_ context.Context, send func([]byte)) { send(msg) }, ErrorCode: mcp.ErrorCode(rawjson.Get(msg, "error"))}
}

// Receive takes a message or batch, and returns nil if it needs no answer.
// Modern says that the transport has declared the modern era.
func (c *Client) Receive(raw []byte, modern bool) *Response {
	messages, err := mcp.Split(bytes.TrimSpace(raw))
	switch {
	case err != nil:
		return answerWith(mcp.NewError(nil, mcp.CodeParse, "mcptape: "+err.Error(), nil))
	case len(messages) == 0:
		return answerWith(mcp.NewError(nil, mcp.CodeInvalidRequest, "mcptape: the batch is empty", nil))
	case bytes.TrimSpace(raw)[0] != '[':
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

func batchOf(responses []*Response) *Response {
	if len(responses) == 0 {
		return nil
	}
	batch := &Response{Play: func(ctx context.Context, send func([]byte)) {
		var answers [][]byte
		for _, response := range responses {
			response.Play(ctx, func(msg []byte) {
				if mcp.Parse(msg).Kind == mcp.Answer {
					answers = append(answers, msg)
				} else {
					send(msg)
				}
			})
		}
		if len(answers) > 0 {
			send(mcp.NewBatch(answers))
		}
	}}
	for _, response := range responses {
		batch.Waits, batch.Streams = batch.Waits || response.Waits, batch.Streams || response.Streams
	}
	return batch
}

func (c *Client) receive(m mcp.Message, modern bool) *Response {
	switch m.Kind {
	case mcp.Request:
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.respond(m, modern)
	case mcp.Notification:
		c.notification(m)
	case mcp.Answer:
		c.mu.Lock()
		defer c.mu.Unlock()
		if reply := c.replies[mcp.IDKey(m.ID)]; reply != nil {
			delete(c.replies, mcp.IDKey(m.ID))
			reply <- m
		}
	case mcp.Malformed:
		return answerWith(mcp.NewError(m.ID, mcp.CodeInvalidRequest, "mcptape: not a JSON-RPC message", nil))
	}
	return nil
}

func (c *Client) notification(m mcp.Message) {
	c.mu.Lock()
	if cancel := c.playing[mcp.IDKey(rawjson.Get(m.Params, "requestId"))]; m.Method == mcp.Cancelled && cancel != nil {
		cancel()
	}
	var best *session
	for _, s := range c.server.sessions {
		if s.follows[m.Method] != nil && (best == nil || c.fit[s] > c.fit[best]) {
			best = s
		}
	}
	c.notified[m.Method]++
	times := c.notified[m.Method]
	p := c.newPlayback(request{Call: &tape.Call{}, profile: c.profile}, best)
	c.mu.Unlock()
	if best != nil {
		follows := best.follows[m.Method]
		p.playLoose(*follows[min(times, len(follows))-1])
	}
}

// respond decides on the answer at once, so that requests use up recordings in the order they came.
func (c *Client) respond(m mcp.Message, modern bool) *Response {
	f := &c.server.facts
	r := request{Call: &tape.Call{N: 1, Session: &c.session, From: tape.Client, ID: m.ID, Method: m.Method, Name: m.Name, Label: m.Label(), Params: m.Params}}
	r.modern = f.modern && (modern || !f.legacy || m.Method == mcp.Discover || mcp.IsModern(m.Params))
	if r.profile = c.profile; r.modern || m.Method == mcp.Initialize {
		p := mcp.ProfileOf(m.Method, m.Params)
		r.profile = profile{p.Version, p.Capabilities}
	}
	var builtIn *Response
	if r.modern {
		builtIn = c.respondModern(r)
	} else {
		builtIn = c.respondLegacy(r)
	}
	if builtIn != nil {
		return builtIn
	}
	found, refusal := c.find(r)
	if refusal != nil {
		return answerWith(refusal)
	}
	return c.play(r, found)
}
