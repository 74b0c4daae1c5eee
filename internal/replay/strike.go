package replay

import (
	"context"
	"fmt"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// faultsFor returns the first fault that takes the place of a request's answer, if any, and the sum of its delays.
func (c *Client) faultsFor(r request) (fault *Fault, delay time.Duration) {
	if len(c.server.Faults) == 0 {
		return nil, 0
	}
	call := c.withRecordedAnswer(r)
	for _, f := range c.server.Faults {
		switch {
		case f.kind == faultDelay && f.strikes(call, c.overHTTP):
			delay += f.delay
		case f.kind != faultDelay && fault == nil && f.strikes(call, c.overHTTP):
			fault = f
		}
	}
	return fault, delay
}

// withRecordedAnswer returns a request as a fault's expression sees it: with
// its server's name, and with the number and answer of the recording that is next.
func (c *Client) withRecordedAnswer(r request) *tape.Call {
	call := *r.Call
	call.N = 0
	call.Status = tape.NoAnswer
	call.Session = &tape.Session{Header: &tape.Header{Name: c.server.name}}
	equals, _ := c.exact(r) // a rule that fails is reported when the request is matched
	if len(equals) == 0 {
		return &call
	}
	recorded, err := c.next(equals, r).entry.call.Load()
	if err != nil {
		return &call
	}
	recorded.ID = r.ID
	recorded.Name = r.Name
	recorded.Label = r.Label
	recorded.Params = r.Params
	return recorded
}

// strike answers a request with a fault. That leaves its recording for a retry.
func (c *Client) strike(r request, f *Fault) *Response {
	if !mcp.IsHousekeeping(r.Method) {
		c.noteAttempt(r)
	}
	switch f.kind {
	case faultToolError:
		result := fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}],"isError":true}`, rawjson.Quote(f.message))
		if r.modern {
			result = rawjson.Set(result, []byte(`"complete"`), "resultType")
		}
		return answerWith(mcp.NewResult(r.ID, result))
	case faultStatus:
		response := answerWith(mcp.NewError(r.ID, mcp.CodeInternal, fmt.Sprintf("HTTP %d", f.status), nil))
		response.Recorded = &tape.HTTP{Status: f.status}
		return response
	case faultHang:
		return &Response{Waits: true, Play: func(ctx context.Context, _ func([]byte)) { c.hang(ctx) }}
	case faultCrash:
		return &Response{Crash: &tape.End{Code: 1}, Play: func(context.Context, func([]byte)) {}}
	}
	return answerWith(mcp.NewError(r.ID, mcp.CodeInternal, f.message, nil))
}

// noteAttempt notes that a request was made, though a fault answers it. If it is not on the tape, it is still a miss.
func (c *Client) noteAttempt(r request) {
	equals, missed := c.findEqual(r)
	switch {
	case missed == nil && c.server.SharedPlace:
		c.server.place.attempt(equals)
	case missed != nil && c.upstream == nil:
		c.miss(r, missed)
	}
}

// hang waits until the call is cancelled or the client has gone.
func (c *Client) hang(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-c.ctx.Done():
	}
}

// delayBy makes a response start later.
func (r *Response) delayBy(delay time.Duration) {
	play := r.Play
	r.Waits = true
	r.Play = func(ctx context.Context, send func([]byte)) {
		select {
		case <-time.After(delay):
			play(ctx, send)
		case <-ctx.Done():
			r.Crash = nil
			play(ctx, func([]byte) {}) // so that it frees what it holds
		}
	}
}
