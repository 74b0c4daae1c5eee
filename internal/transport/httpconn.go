package transport

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// streamWait bounds the wait for a stream's headers, which some servers send only with
// their first event, and the wait for a stream to end once it has brought its answers.
const streamWait = 500 * time.Millisecond

// An httpConn is the client's side of Streamable HTTP, in either era.
type httpConn struct {
	remote   *Remote
	ctx      context.Context
	hangUp   context.CancelFunc
	outgoing *queue[*exchange]
	events   chan Event
	streams  sync.WaitGroup

	mu               sync.Mutex
	count            int
	session, version string // of the legacy era
	params           mcp.ParamHeaders
	cancels          map[string]context.CancelFunc // of modern requests, by id
	heardFrom        bool                          // the server has sent a message
}

// Dial returns a connection. Nothing is sent until its first message.
func (r *Remote) Dial() Conn {
	c := &httpConn{
		remote:   r,
		outgoing: newQueue[*exchange](),
		events:   make(chan Event),
		cancels:  map[string]context.CancelFunc{},
	}
	c.ctx, c.hangUp = context.WithCancel(context.Background())
	go c.dispatch()
	return c
}

func (c *httpConn) Events() <-chan Event { return c.events }

func (c *httpConn) Close() {
	c.outgoing.close()
	time.AfterFunc(Grace, c.hangUp)
}

func (c *httpConn) Send(msg []byte, note func(*tape.HTTP)) {
	x := c.newExchange(http.MethodPost, bytes.Clone(msg))
	c.mu.Lock()
	cancel := c.cancels[mcp.IDKey(rawjson.Get(x.message.Params, "requestId"))]
	c.mu.Unlock()
	if x.message.Method == mcp.Cancelled && cancel != nil {
		note(nil)
		cancel() // the modern era cancels by closing the response
		return
	}
	note(&tape.HTTP{Exchange: x.number, Method: x.method, Headers: ForTape(c.headerFor(x))})
	c.outgoing.put(x)
}

func (c *httpConn) newExchange(method string, body []byte) *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	return &exchange{
		conn:    c,
		number:  c.count,
		method:  method,
		body:    body,
		message: mcp.Parse(body),
		awaited: mcp.RequestsIn(body),
	}
}

func (c *httpConn) headerFor(x *exchange) http.Header {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{"Accept": {JSON + ", " + EventStream}}
	if x.body != nil {
		header.Set("Content-Type", JSON)
	}
	switch {
	case mcp.IsModern(x.message.Params):
		c.params.Set(header, x.message)
	case x.message.Method != mcp.Initialize && c.version != "":
		header.Set(mcp.HeaderVersion, c.version)
		if c.session != "" {
			header.Set(mcp.HeaderSession, c.session)
		}
	}
	return header
}

// dispatch keeps the order of messages, which separate HTTP requests would lose.
func (c *httpConn) dispatch() {
	for x := range c.outgoing.all() {
		c.start(x)
		if x.message.Method == mcp.Initialized && c.sessionID() != "" {
			c.start(c.newExchange(http.MethodGet, nil))
		}
	}
	if c.sessionID() != "" {
		response, err := c.remote.Do(c.ctx, http.MethodDelete, c.remote.URL, c.headerFor(&exchange{}), nil)
		if err == nil {
			_ = response.Body.Close()
		}
	}
	c.hangUp()
	c.streams.Wait()
	c.events <- Event{End: &tape.End{}}
	close(c.events)
}

func (c *httpConn) sessionID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

// start returns once a request has been written, a notification accepted, or initialize answered.
func (c *httpConn) start(x *exchange) {
	released := make(chan struct{})
	x.release = sync.OnceFunc(func() { close(released) })
	ctx, cancel := context.WithCancel(c.ctx)
	if x.method == http.MethodGet {
		defer time.AfterFunc(streamWait, x.release).Stop()
	} else if len(x.awaited) > 0 && x.message.Method != mcp.Initialize {
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { x.release() }}
		ctx = httptrace.WithClientTrace(ctx, trace)
	}
	if x.message.Kind == mcp.Request && mcp.IsModern(x.message.Params) {
		c.mu.Lock()
		c.cancels[mcp.IDKey(x.message.ID)] = cancel
		c.mu.Unlock()
	}
	c.streams.Go(func() {
		defer cancel()
		defer x.release()
		x.run(ctx)
	})
	<-released
}

// explain says why the server refused a request.
func (c *httpConn) explain(ctx context.Context, response *http.Response) error {
	c.mu.Lock()
	heardFrom := c.heardFrom
	c.mu.Unlock()
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed:
		if !heardFrom && c.remote.speaksOldSSE(ctx) {
			return ErrOldSSE
		}
	}
	return Refusal(response)
}

// learn notes what later requests must put in their headers.
func (c *httpConn) learn(x *exchange, response *http.Response, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heardFrom = true
	if len(x.awaited) == 0 {
		delete(c.cancels, mcp.IDKey(x.message.ID))
	}
	switch x.message.Method {
	case mcp.ListTools:
		c.params.Learn(mcp.Parse(data).Result)
	case mcp.Initialize:
		if result := mcp.Parse(data).Result; result != nil {
			c.session = response.Header.Get(mcp.HeaderSession)
			c.version = cmp.Or(rawjson.GetString(result, "protocolVersion"), mcp.LastLegacyVersion)
		}
	}
}
