package tape

import (
	"encoding/json"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
)

// Status is how a call ended.
type Status string

// The statuses of a call.
const (
	OK            Status = "ok"
	Failed        Status = "error"
	ToolError     Status = "tool error"
	InputRequired Status = "input required"
	Cancelled     Status = "cancelled"
	Open          Status = "open"
	NoAnswer      Status = "no answer"
	// Unsupported is a server/discover probe that a server of another era turned down. That is no error.
	Unsupported Status = "unsupported"
)

// IsError reports whether the answer was a JSON-RPC error or a tool error.
func (s Status) IsError() bool { return s == Failed || s == ToolError }

// IsAnswered reports whether the client got an answer while it still waited for one.
func (s Status) IsAnswered() bool {
	return s == OK || s == InputRequired || s == Unsupported || s.IsError()
}

func statusOf(method string, answer *mcp.Message, response *HTTP) Status {
	switch {
	case answer.Error != nil:
		return statusOfError(method, answer.Error, response)
	case answer.IsError:
		return ToolError
	case answer.InputRequired:
		return InputRequired
	}
	return OK
}

// statusOfError returns the status of a call that got an error. Response is nil over stdio.
func statusOfError(method string, failure []byte, response *HTTP) Status {
	httpStatus := 0
	if response != nil {
		httpStatus = response.Status
	}
	if mcp.IsProbe(method) && mcp.MeansOtherEra(mcp.ErrorCode(failure), httpStatus) {
		return Unsupported
	}
	return Failed
}

// A Call is a request with its answer. On a partial tape either may be missing.
type Call struct {
	// N counts calls from 1 in the order that they were read.
	N       int
	Session *Session
	Time    time.Time
	// From is the side that made the request.
	From   Side
	ID     json.RawMessage
	Method string
	// Name is the tool name, prompt name or resource URI; Label joins it to Method.
	Name, Label string
	Status      Status
	// Latency counts only if Timed is set.
	Latency time.Duration
	Timed   bool

	Params, Result, Error json.RawMessage

	// Request and Answer have a nil Line where that half is missing.
	Request, Answer Part
	// Related holds what else was sent for this call, if the Pairer keeps that:
	// progress, logs, its cancellation, and the server's own requests.
	// Over stdio, Related and Parent are guesses that are corrected when the call ends.
	Related []Part
	// Parent is the N of the call that this one is part of, or 0: the client's
	// call during which the server asked, or the call that this one retries.
	Parent int

	pairing *pairing // nil once no answer is awaited
	ended   bool
}

// A Part is one message of a line, in its place in the conversation.
type Part struct {
	Line *Line
	// Msg is one JSON value, except in an array with over ten Malformed elements: there
	// a Part may hold a run of them, with the commas between them.
	Msg  json.RawMessage
	Role Role
	// Call is the call that a request or answer is half of. For a notification it
	// is the call that it seems to be about so far, or nil.
	Call *Call
}

// Role is what a message is to JSON-RPC.
type Role uint8

// The roles of a message.
const (
	Malformed    = Role(mcp.Malformed)
	Request      = Role(mcp.Request)
	Notification = Role(mcp.Notification)
	Answer       = Role(mcp.Answer)
)

// Ended reports whether the call's status is final.
func (c *Call) Ended() bool { return c.ended }

// MarshalJSON returns the call as jq expressions see it, with its payloads'
// exact bytes. What is unknown is left out.
func (c *Call) MarshalJSON() ([]byte, error) {
	o := openObject(make([]byte, 0, 256+len(c.Params)+len(c.Result)+len(c.Error)))
	o.int("n", c.N)
	o.text("session", c.Session.ID)
	o.text("server", c.Session.Name())
	if !c.Time.IsZero() {
		o.time("time", c.Time)
	}
	o.text("from", string(c.From))
	o.raw("id", c.ID)
	o.text("method", c.Method)
	o.text("name", c.Name)
	o.text("label", c.Label)
	o.text("status", string(c.Status))
	if c.Timed {
		o.raw("latency_ms", milliseconds(c.Latency))
	}
	o.raw("params", c.Params)
	o.raw("result", c.Result)
	o.raw("error", c.Error)
	return o.close(), nil
}

func (l *Line) exchange() int {
	if l.HTTP == nil {
		return 0
	}
	return l.HTTP.Exchange
}
