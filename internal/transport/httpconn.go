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

const (
	// streamWait bounds the wait for a stream's headers, which some servers send only with
	// their first event, and the wait for a stream to end once it has brought its answers.
	streamWait = 500 * time.Millisecond
	// maxCancelled is how many cancelled legacy requests stay open for a late answer. Some servers never close one.
	maxCancelled = 64
)

// An httpConn is the client's side of Streamable HTTP, in either era.
type httpConn struct {
	remote   *Remote
	ctx      context.Context
	hangUp   context.CancelFunc
	outgoing *queue[*exchange]
	events   chan Event
	streams  sync.WaitGroup
	closing  sync.Once
	// cancelled are the latest cancelled legacy requests. Only dispatch uses it.
	cancelled []context.CancelFunc

	mu               sync.Mutex
	count            int
	session, version string // of the legacy era
	params           mcp.ParamHeaders
	unanswered       map[string]*exchange // the requests that can be cancelled, by id
	heardFrom        bool                 // the server has sent a message
}

// Dial returns a connection. Nothing is sent until its first message.
func (r *Remote) Dial() Conn {
	c := &httpConn{
		remote:     r,
		outgoing:   newQueue[*exchange](),
		events:     make(chan Event),
		unanswered: map[string]*exchange{},
	}
	c.ctx, c.hangUp = context.WithCancel(context.Background())
	go c.dispatch()
	return c
}

func (c *httpConn) Events() <-chan Event { return c.events }

func (c *httpConn) Backlog() Backlog { return c.outgoing.backlog() }

func (c *httpConn) Close() {
	c.outgoing.close()
	c.closing.Do(func() { go c.hangUpWhenStuck() })
}

// hangUpWhenStuck lets the queue drain for as long as the server takes messages.
func (c *httpConn) hangUpWhenStuck() {
	for {
		taken := c.Backlog().Taken
		if closesInTime(c.ctx.Done(), Grace) || c.Backlog().Taken == taken {
			c.hangUp()
			return
		}
	}
}

func (c *httpConn) Abort() {
	c.outgoing.discard()
	time.AfterFunc(2*abortWait, c.hangUp) // time for the DELETE
}

func (c *httpConn) Send(msg []byte, note func(*tape.HTTP)) {
	const overhead = 1 << 10
	x := c.newExchange(http.MethodPost, bytes.Clone(msg))
	c.track(x)
	if x.isHangUp() {
		note(nil)
	} else {
		note(&tape.HTTP{Exchange: x.number, Method: x.method, Headers: ForTape(c.headerFor(x))})
	}
	c.outgoing.put(x, len(msg)+overhead)
}

// track notes a request, or finds the one that x cancels.
func (c *httpConn) track(x *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if x.message.Kind == mcp.Request {
		c.unanswered[mcp.IDKey(x.message.ID)] = x
	} else if x.message.Method == mcp.Cancelled {
		x.cancels = c.unanswered[mcp.IDKey(rawjson.Get(x.message.Params, "requestId"))]
	}
}

func (c *httpConn) untrack(x *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id := mcp.IDKey(x.message.ID); c.unanswered[id] == x {
		delete(c.unanswered, id)
	}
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
		awaited: Await(body),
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
		if x.isHangUp() {
			x.cancels.hangUp()
			continue
		}
		c.start(x)
		if x.cancels != nil {
			c.noteCancelled(x.cancels)
		}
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

// noteCancelled makes room for a cancelled legacy request by hanging up on the oldest one.
func (c *httpConn) noteCancelled(x *exchange) {
	c.cancelled = append(c.cancelled, x.hangUp)
	if len(c.cancelled) > maxCancelled {
		c.cancelled[0]()
		c.cancelled = c.cancelled[1:]
	}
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
	x.hangUp = cancel
	if x.method == http.MethodGet {
		defer time.AfterFunc(streamWait, x.release).Stop()
	} else if x.awaited.Any() && x.message.Method != mcp.Initialize {
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { x.release() }}
		ctx = httptrace.WithClientTrace(ctx, trace)
	}
	c.streams.Go(func() {
		defer cancel()
		defer c.untrack(x)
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
