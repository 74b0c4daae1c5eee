// Package client is mcptape's one MCP client. It dials a server over any
// transport, opens a session in either era, sends calls and notifications, lists
// tools, and answers the server's own requests. It knows nothing of recorded tapes.
package client

import (
	"context"
	"fmt"
	"time"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// How much of the server's stderr a Client keeps.
const (
	stderrLines     = 10
	stderrLineBytes = 2000
	stderrLogLines  = 1000
)

// Options say how a Client behaves.
type Options struct {
	// Timeout is how long the server gets for each answer.
	Timeout time.Duration
	// MaxTimeouts is after how many timeouts in a row the server counts as hung. Zero means never.
	MaxTimeouts int
	// Version and Capabilities are what the client says about itself in a handshake of its own.
	Version      string
	Capabilities []string
	// Env adds to the environment of a server that is started.
	Env []string
	// IDs are those that the caller is going to send, as far as it knows. The client invents none of them.
	IDs [][]byte
	// Warnf, if set, is told of what the client had to leave undone.
	Warnf func(format string, args ...any)
	// Hide, if set, takes the secrets out of a text of the server's before it is quoted.
	Hide func(string) string

	// OnLine, if set, sees all traffic in both directions. It must not change the line.
	OnLine func(*tape.Line)
	// OnParts, if set, sees each line again, with its messages paired. The slice is valid only during the call.
	OnParts func(*tape.Line, []tape.Part)
	// OnEnd, if set, is told of each call that has ended, before anything more is sent.
	OnEnd func(*tape.Call)
	// Reply, if set, takes the place of DefaultReply. It may return nil to send no reply.
	Reply func(request *tape.Call) []byte
}

// A Client is one session with one server. It is not safe for concurrent use: it
// reads the server's messages, and calls the functions in Options, only inside its methods.
type Client struct {
	options Options
	ctx     context.Context
	conn    transport.Conn
	remote  bool
	// stopWatching keeps the end of ctx from aborting conn.
	stopWatching func() bool

	session tape.Session
	pairer  tape.Pairer
	ids     requestIDs
	replies replyBacklog

	handshake handshake
	tools     toolList
	arrivals  arrivals
	meanwhile []string

	err          error               // what ended the session early
	transportErr error               // the transport's last complaint
	lost         map[*tape.Call]bool // the calls that a failed connection left without an answer
	timeouts     int                 // in a row
	gone         bool
	closing      bool
	ending       Ending
}

// An Ending is what is known of a server once its session is over.
type Ending struct {
	End tape.End
	// GoneAt is when the server ended, if it did.
	GoneAt time.Time
	// Stderr is the last few lines of it.
	Stderr []string
	// StderrLog is more of it, for a report in a file. StderrDropped counts the lines before those.
	StderrLog     []string
	StderrDropped int
	// Broken is why the connection to a remote server failed, if it did.
	Broken error
}

// Dial resets the server's state and starts a fresh session. The caller must close it.
// If ctx ends, the server is stopped within a second, whatever the client is doing.
func Dial(ctx context.Context, target Target, options Options) (*Client, error) {
	conn, err := target.connect(ctx, options.Env)
	if err != nil {
		return nil, err
	}
	if options.Reply == nil {
		options.Reply = DefaultReply
	}
	c := &Client{options: options, ctx: ctx, conn: conn, remote: target.Remote != nil, lost: map[*tape.Call]bool{}}
	c.pairer.OnEnd = c.callEnded
	c.arrivals.countsAtStart = map[*tape.Call][arrivalKinds]int{}
	c.ids.isOurs = map[string]bool{}
	for _, id := range options.IDs {
		c.ids.reserve(id)
	}
	c.stopWatching = context.AfterFunc(ctx, conn.Abort)
	return c, nil
}

// Close ends the session, and waits for the server. The error is what ended the session early, if anything did.
func (c *Client) Close() (Ending, error) {
	c.closing = true
	c.conn.Close()
	for event := range c.conn.Events() {
		c.receive(event)
	}
	c.stopWatching()
	c.Fail(context.Cause(c.ctx))
	return c.ending, c.err
}

// Fail ends the session early, unless err is nil. Close returns the first such error.
func (c *Client) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Gone reports whether the server has ended.
func (c *Client) Gone() bool { return c.gone }

// Stopped reports whether there is no use in sending more: the server is gone or hung, or the session has failed.
func (c *Client) Stopped() bool { return c.gone || c.err != nil || c.isHung() }

func (c *Client) isHung() bool {
	return c.options.MaxTimeouts > 0 && c.timeouts >= c.options.MaxTimeouts
}

// WaitFor handles the server's messages until done returns true. It returns
// false if the time runs out first, the server ends, or the session fails.
// Time spent waiting for the reader of our own output does not count.
func (c *Client) WaitFor(limit time.Duration, done func() bool) bool {
	deadline := transport.NewDeadline(limit)
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for !done() {
		if c.gone || c.err != nil {
			return false
		}
		select {
		case event := <-c.conn.Events():
			c.receive(event)
		case <-timer.C:
			if deadline.Passed() {
				return false
			}
			timer.Reset(deadline.NextCheck())
		case <-c.ctx.Done():
			c.Fail(context.Cause(c.ctx))
		}
	}
	return true
}

// Pause handles the server's messages for a while.
func (c *Client) Pause(d time.Duration) {
	if d > 0 {
		c.WaitFor(d, func() bool { return false })
	}
}

// WaitForValue handles the server's messages until values yields one. It returns
// false if the channel is closed, or if the client has stopped.
func WaitForValue[T any](c *Client, values <-chan T) (value T, ok bool) {
	for !c.Stopped() {
		select {
		case value, ok = <-values:
			return value, ok
		case event := <-c.conn.Events():
			c.receive(event)
		case <-c.ctx.Done():
			c.Fail(context.Cause(c.ctx))
		}
	}
	return value, false
}

func (c *Client) receive(event transport.Event) {
	switch {
	case event.End != nil:
		c.Fail(context.Cause(c.ctx)) // then it was we who stopped the server
		c.gone = true
		c.ending.End = *event.End
		c.ending.GoneAt = time.Now()
	case event.Err != nil:
		c.noteTransportError(event)
	case event.From == tape.Stderr:
		c.noteStderr(event.Data)
	}
	for _, request := range c.observe(event) {
		if c.closing {
			c.forget(request)
		} else if reply := c.options.Reply(request); reply != nil {
			c.sendReply(reply)
		}
	}
}

func (c *Client) noteTransportError(event transport.Event) {
	c.transportErr = event.Err
	if !event.Broken {
		return
	}
	for _, request := range event.Lost {
		if call := c.pairer.FindInFlight(&c.session, request.ID); call != nil {
			c.lost[call] = true
		}
		c.ending.Broken = event.Err
	}
}

func (c *Client) noteStderr(line []byte) {
	text := string(line[:min(len(line), stderrLineBytes)])
	if len(text) < len(line) {
		text += fmt.Sprintf("…[%d more bytes]", len(line)-len(text))
	}
	e := &c.ending
	e.StderrLog = append(e.StderrLog, text)
	if len(e.StderrLog) > stderrLogLines {
		e.StderrLog = e.StderrLog[1:]
		e.StderrDropped++
	}
	e.Stderr = e.StderrLog[max(0, len(e.StderrLog)-stderrLines):]
}

// observe pairs the messages of an event from either side, and returns the calls that they start.
func (c *Client) observe(event transport.Event) []*tape.Call {
	line := event.Line(&c.session, time.Now())
	if c.options.OnLine != nil {
		c.options.OnLine(line)
	}
	parts := c.pairer.Add(line)
	c.arrivals.note(line, parts)
	if c.options.OnParts != nil {
		c.options.OnParts(line, parts)
	}
	var started []*tape.Call
	for _, part := range parts {
		if part.Role == tape.Request {
			started = append(started, part.Call)
		}
	}
	return started
}

func (c *Client) callEnded(call *tape.Call) {
	if call.From == tape.Client {
		c.tools.note(call)
		delete(c.arrivals.countsAtStart, call)
	}
	if c.options.OnEnd != nil {
		c.options.OnEnd(call)
	}
}
