// Package transport carries MCP messages: to child processes over stdio, and
// over Streamable HTTP. It knows framing, not meaning.
package transport

import (
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A Conn is a client's connection to a server, over any transport.
type Conn interface {
	// Send queues a message and never blocks. First it calls note, with the HTTP exchange that will carry it, if any.
	Send(msg []byte, note func(*tape.HTTP))
	// Backlog says how far sending lags behind. It is the caller who keeps that in bounds.
	Backlog() Backlog
	// Events yields what the server sends. The last event has End, and then it is closed.
	Events() <-chan Event
	// Unfinished returns what the server has begun to send, while the request with this id waits.
	Unfinished(id []byte) Unfinished
	// Close starts to end the session. The caller must go on reading Events.
	Close()
	// Abort is Close in a hurry: it drops what is not yet sent, and the server is gone within a second.
	Abort()
}

// An Event is one line of a session, before it is on a tape.
type Event struct {
	From    tape.Side
	Data    []byte // nil for an HTTP event without a message
	Omitted string
	HTTP    *tape.HTTP
	End     *tape.End
	// Err says why a request could not be delivered or was refused.
	Err error
	// Lost are the requests that will therefore get no answer.
	Lost []mcp.Message
	// Broken means that they were not even refused: the connection failed.
	Broken bool
}

// Line returns the event as a line of a session's tape.
func (e Event) Line(session *tape.Session, at time.Time) *tape.Line {
	var line *tape.Line
	if e.Data != nil {
		line = tape.NewLine(session, at, e.From, e.Data)
	} else {
		line = &tape.Line{Session: session, Time: at, From: e.From}
	}
	line.Omitted = e.Omitted
	line.HTTP = e.HTTP
	line.End = e.End
	return line
}
