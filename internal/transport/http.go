package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	// headerWait bounds the wait for a stream whose server sends no headers before its first event.
	headerWait = 500 * time.Millisecond
	maxResumes = 20
)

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
	greeted          bool                          // the server has sent a message
}

// An exchange is one HTTP request, with the streams that carry its response.
type exchange struct {
	number  int
	method  string
	body    []byte
	first   mcp.Message
	awaited Awaited
	// release lets the next message be sent.
	release func()
}

// Dial returns a connection. Nothing is sent until its first message.
func (r *Remote) Dial() Conn {
	c := &httpConn{remote: r, outgoing: newQueue[*exchange](), events: make(chan Event), cancels: map[string]context.CancelFunc{}}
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
	cancel := c.cancels[mcp.IDKey(rawjson.Get(x.first.Params, "requestId"))]
	c.mu.Unlock()
	if x.first.Method == mcp.Cancelled && cancel != nil {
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
	return &exchange{number: c.count, method: method, body: body, first: mcp.Parse(body), awaited: mcp.RequestsIn(body)}
}

func (c *httpConn) headerFor(x *exchange) http.Header {
	c.mu.Lock()
	defer c.mu.Unlock()
	header := http.Header{"Accept": {JSON + ", " + EventStream}}
	if x.body != nil {
		header.Set("Content-Type", JSON)
	}
	switch {
	case mcp.IsModern(x.first.Params):
		c.params.Set(header, x.first)
	case x.first.Method != mcp.Initialize && c.version != "":
		if header.Set(mcp.HeaderVersion, c.version); c.session != "" {
			header.Set(mcp.HeaderSession, c.session)
		}
	}
	return header
}

// dispatch keeps the order of messages, which separate HTTP requests would lose.
func (c *httpConn) dispatch() {
	for x, ok := c.outgoing.take(); ok; x, ok = c.outgoing.take() {
		if c.start(x); x.first.Method == mcp.Initialized && c.sessionID() != "" {
			c.start(c.newExchange(http.MethodGet, nil))
		}
	}
	if c.sessionID() != "" {
		if response, err := c.remote.Do(c.ctx, http.MethodDelete, c.remote.URL, c.headerFor(&exchange{}), nil); err == nil {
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
		defer time.AfterFunc(headerWait, x.release).Stop()
	} else if len(x.awaited) > 0 && x.first.Method != mcp.Initialize {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { x.release() }})
	}
	if x.first.Kind == mcp.Request && mcp.IsModern(x.first.Params) {
		c.mu.Lock()
		c.cancels[mcp.IDKey(x.first.ID)] = cancel
		c.mu.Unlock()
	}
	c.streams.Go(func() {
		defer cancel()
		defer x.release()
		c.run(ctx, x)
	})
	<-released
}

// run reads an exchange's response, and resumes a legacy stream that the server closes early.
func (c *httpConn) run(ctx context.Context, x *exchange) {
	method, header, body := x.method, c.headerFor(x), x.body
	var last Reading
	for resumes := 0; ; resumes++ {
		response, err := c.remote.Do(ctx, method, c.remote.URL, header, body)
		if err != nil {
			c.fail(ctx, x, &tape.HTTP{Exchange: x.number, Status: http.StatusBadGateway}, err)
			return
		}
		read, over := c.readResponse(ctx, x, response)
		if over || ctx.Err() != nil {
			return
		}
		last.LastEventID, last.Retry = cmp.Or(read.LastEventID, last.LastEventID), cmp.Or(read.Retry, last.Retry)
		if last.LastEventID == "" || mcp.IsModern(x.first.Params) || resumes == maxResumes {
			c.fail(ctx, x, &tape.HTTP{Exchange: x.number, Status: response.StatusCode, Closed: tape.Server}, errors.New("the server ended its response without an answer"))
			return
		}
		select {
		case <-time.After(cmp.Or(last.Retry, 100*time.Millisecond)):
		case <-ctx.Done():
		}
		method, header, body = http.MethodGet, c.headerFor(&exchange{}), nil
		header.Set("Last-Event-Id", last.LastEventID)
	}
}

// readResponse reports whether the exchange is over.
func (c *httpConn) readResponse(ctx context.Context, x *exchange, response *http.Response) (_ Reading, over bool) {
	defer response.Body.Close()
	refused := response.StatusCode >= http.StatusMultipleChoices
	if x.first.Method != mcp.Initialize {
		x.release()
	}
	if refused && x.method == http.MethodGet {
		return Reading{}, true // a server need not offer the stream
	}
	info := &tape.HTTP{Exchange: x.number, Status: response.StatusCode, Headers: ForTape(response.Header)}
	expectsAnswer := len(x.awaited) > 0
	var complaint []byte
	read, _ := ReadBody(response, response.Body, x.number, func(event Event) {
		event.Data = bytes.Clone(event.Data)
		before := len(x.awaited)
		if x.awaited.Settle(event.Data); refused && len(x.awaited) == before {
			complaint = event.Data
			return
		}
		if refused && response.StatusCode == http.StatusUnauthorized {
			event.Err = Refusal(response)
		}
		c.learn(x, response, event.Data)
		if c.events <- event; expectsAnswer && len(x.awaited) == 0 {
			x.release()
			time.AfterFunc(headerWait, func() { _ = response.Body.Close() }) // some servers leave the stream open
		}
	})
	switch {
	case refused && (!expectsAnswer || len(x.awaited) > 0):
		c.events <- Event{From: tape.Server, Data: complaint, HTTP: info, Err: c.explain(ctx, response), Lost: x.awaited, Broken: response.StatusCode < http.StatusBadRequest}
	case !expectsAnswer && read.Messages == 0 && x.method == http.MethodPost:
		c.events <- Event{From: tape.Server, HTTP: info}
	}
	return read, refused || (len(x.awaited) == 0 && x.method == http.MethodPost)
}

func (c *httpConn) explain(ctx context.Context, response *http.Response) error {
	c.mu.Lock()
	greeted := c.greeted
	c.mu.Unlock()
	if !greeted && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, response.StatusCode) && c.remote.speaksOldSSE(ctx) {
		return ErrOldSSE
	}
	return Refusal(response)
}

func (c *httpConn) fail(ctx context.Context, x *exchange, info *tape.HTTP, err error) {
	if ctx.Err() == nil && x.method == http.MethodPost {
		c.events <- Event{From: tape.Server, HTTP: info, Err: err, Lost: x.awaited, Broken: true}
	}
}

// learn notes what later requests must put in their headers.
func (c *httpConn) learn(x *exchange, response *http.Response, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.greeted = true; len(x.awaited) == 0 {
		delete(c.cancels, mcp.IDKey(x.first.ID))
	}
	if x.first.Method != mcp.Initialize && x.first.Method != mcp.ListTools {
		return
	}
	if result := mcp.Parse(data).Result; x.first.Method == mcp.ListTools {
		c.params.Learn(result)
	} else if result != nil {
		c.session, c.version = response.Header.Get(mcp.HeaderSession), cmp.Or(rawjson.GetString(result, "protocolVersion"), mcp.LastLegacyVersion)
	}
}
