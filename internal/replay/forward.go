package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// A Pipe is the stdio of a real server.
type Pipe interface {
	io.ReadWriter
	CloseWrite() error
}

// Forwarding returns the same server for clients whose misses go to a real server.
// Start is called at most once for each client, at its first miss.
func (s *Server) Forwarding(start func() (Pipe, error)) *Server {
	forwarding := *s
	forwarding.startReal = start
	return &forwarding
}

var errRealServerEnded = errors.New("the real server ended before it answered")

// An upstream is the real server behind one client. It passes messages on as they are, apart from their ids.
type upstream struct {
	client *Client
	calls  sync.WaitGroup // those that were received, and are not over
	ended  chan struct{}  // closed at the end of the server's output

	// Guarded by the client's lock:
	initialize []byte        // the params that the client sent
	lastSent   chan struct{} // closed once the newest call has been sent

	connect func() (Pipe, error)
	writing sync.Mutex

	mu      sync.Mutex // guards all that follows
	lastID  int
	waiting []*forwarded // oldest first
}

type forwarded struct {
	id     []byte
	answer chan mcp.Message
	send   func([]byte) // gets what else the server sends meanwhile
}

func newUpstream(c *Client) *upstream {
	u := &upstream{client: c, ended: make(chan struct{}), lastSent: make(chan struct{})}
	close(u.lastSent)
	u.connect = sync.OnceValues(u.start)
	return u
}

// forward returns the response that a real server gives. Requests reach it in the order that they came.
func (c *Client) forward(r request, outcome Outcome) *Response {
	c.server.tell(Use{Outcome: outcome, Request: r.Call})
	u := c.upstream
	earlier, sent := u.lastSent, make(chan struct{})
	u.lastSent = sent
	u.calls.Add(1)
	play := func(ctx context.Context, send func([]byte)) {
		defer u.calls.Done()
		<-earlier
		pipe, err := u.connect()
		var call *forwarded
		if err == nil {
			call = u.request(pipe, r.Method, r.sent, send)
		}
		close(sent)
		var answer mcp.Message
		if err == nil {
			answer, err = u.await(ctx, pipe, call)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			send(c.miss(r, &miss{code: mcp.CodeInternal, why: "it is not on the tape, and " + err.Error()}))
		default:
			send(rawjson.Set(answer.Raw, r.ID, "id"))
		}
	}
	return &Response{Waits: true, Streams: true, Play: play}
}

// start starts the server, and repeats the client's handshake for it.
func (u *upstream) start() (Pipe, error) {
	c := u.client
	pipe, err := c.server.startReal()
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(u.ended)
		_ = transport.Relay(nil, pipe, tape.Server, func(line transport.Event) { u.receive(pipe, line.Data) })
	}()
	context.AfterFunc(c.ctx, func() {
		u.calls.Wait()
		_ = pipe.CloseWrite()
	})

	c.mu.Lock()
	params := u.initialize
	c.mu.Unlock()
	if params == nil {
		return pipe, nil
	}
	answer, err := u.await(context.Background(), pipe, u.request(pipe, mcp.Initialize, params, c.push))
	if err != nil {
		return nil, err
	}
	if answer.Error != nil {
		return nil, fmt.Errorf("the real server refused initialize: %s", mcp.ErrorText(nil, answer.Error))
	}
	u.write(pipe, mcp.NewRequest(nil, mcp.Initialized, nil))
	return pipe, nil
}

func (u *upstream) write(pipe Pipe, msg []byte) {
	u.writing.Lock()
	defer u.writing.Unlock()
	_, _ = pipe.Write(append(slices.Clip(msg), '\n')) // the reader learns that the server has gone
}

func (u *upstream) request(pipe Pipe, method string, params []byte, send func([]byte)) *forwarded {
	u.mu.Lock()
	u.lastID++
	call := &forwarded{id: []byte(strconv.Itoa(u.lastID)), answer: make(chan mcp.Message, 1), send: send}
	u.waiting = append(u.waiting, call)
	u.mu.Unlock()
	u.write(pipe, mcp.NewRequest(call.id, method, params))
	return call
}

func (u *upstream) await(ctx context.Context, pipe Pipe, call *forwarded) (mcp.Message, error) {
	defer u.take(call.id)
	select {
	case answer := <-call.answer:
		return answer, nil
	case <-ctx.Done():
		u.write(pipe, mcp.NewRequest(nil, mcp.Cancelled, fmt.Appendf(nil, `{"requestId":%s}`, call.id)))
		return mcp.Message{}, ctx.Err()
	case <-u.ended:
	}
	if len(call.answer) > 0 {
		return <-call.answer, nil
	}
	return mcp.Message{}, errRealServerEnded
}

// take returns the call with an id, which then no longer waits, or nil.
func (u *upstream) take(id []byte) *forwarded {
	u.mu.Lock()
	defer u.mu.Unlock()
	at := slices.IndexFunc(u.waiting, func(call *forwarded) bool { return bytes.Equal(call.id, id) })
	if at < 0 {
		return nil
	}
	call := u.waiting[at]
	u.waiting = slices.Delete(u.waiting, at, at+1)
	return call
}

// toClient sends a message with the newest call that waits, or else by itself.
func (u *upstream) toClient(msg []byte) {
	u.mu.Lock()
	send := u.client.push
	if len(u.waiting) > 0 {
		send = u.waiting[len(u.waiting)-1].send
	}
	u.mu.Unlock()
	send(msg)
}

func (u *upstream) receive(pipe Pipe, line []byte) {
	messages, _ := mcp.Split(bytes.Clone(line)) // other output is on the recorder's tape
	for _, m := range messages {
		switch m.Kind {
		case mcp.Answer:
			if call := u.take(m.ID); call != nil {
				call.answer <- m
			}
		case mcp.Notification:
			u.toClient(m.Raw)
		case mcp.Request:
			u.ask(pipe, m)
		}
	}
}

// ask passes the server's request on under an id of ours, since the tape may be asking the client too.
func (u *upstream) ask(pipe Pipe, question mcp.Message) {
	replies := make(chan mcp.Message, 1)
	id := u.client.newRequestID(replies)
	u.toClient(rawjson.Set(question.Raw, id, "id"))
	go func() {
		defer u.client.stopAwaiting(id)
		select {
		case reply := <-replies:
			u.write(pipe, rawjson.Set(reply.Raw, question.ID, "id"))
		case <-u.client.ctx.Done():
			u.write(pipe, mcp.NewError(question.ID, mcp.CodeInternal, "mcptape: the client has gone", nil))
		}
	}()
}
