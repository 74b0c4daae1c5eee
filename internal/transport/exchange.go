package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

const (
	maxResumes        = 20
	defaultResumeWait = 100 * time.Millisecond
)

var errNoAnswer = errors.New("the server ended its response without an answer")

// An exchange is one HTTP request of an httpConn, with the streams that carry its response.
type exchange struct {
	conn    *httpConn
	number  int
	method  string
	body    []byte
	message mcp.Message // the body, unless it is a batch
	awaited Awaited
	// release lets the next message be sent.
	release func()
}

// run reads the response, and resumes a legacy stream that the server closes early.
func (x *exchange) run(ctx context.Context) {
	remote := x.conn.remote
	response, err := remote.Do(ctx, x.method, remote.URL, x.conn.headerFor(x), x.body)
	var lastEventID string
	wait := defaultResumeWait
	for resumes := 0; err == nil; resumes++ {
		read, over := x.readResponse(ctx, response)
		if over || ctx.Err() != nil {
			return
		}
		lastEventID = cmp.Or(read.LastEventID, lastEventID)
		wait = cmp.Or(read.Retry, wait)
		if lastEventID == "" || mcp.IsModern(x.message.Params) || resumes == maxResumes {
			x.fail(ctx, &tape.HTTP{Exchange: x.number, Status: response.StatusCode, Closed: tape.Server}, errNoAnswer)
			return
		}
		response, err = x.resume(ctx, lastEventID, wait)
	}
	x.fail(ctx, &tape.HTTP{Exchange: x.number, Status: http.StatusBadGateway}, err)
}

func (x *exchange) resume(ctx context.Context, lastEventID string, wait time.Duration) (*http.Response, error) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	header := x.conn.headerFor(&exchange{})
	header.Set("Last-Event-Id", lastEventID)
	return x.conn.remote.Do(ctx, http.MethodGet, x.conn.remote.URL, header, nil)
}

func (x *exchange) fail(ctx context.Context, info *tape.HTTP, err error) {
	if ctx.Err() == nil && x.method == http.MethodPost {
		x.conn.events <- Event{From: tape.Server, HTTP: info, Err: err, Lost: x.awaited, Broken: true}
	}
}

// readResponse delivers the messages of one response, and reports whether the exchange is over.
func (x *exchange) readResponse(ctx context.Context, response *http.Response) (read BodySummary, over bool) {
	defer response.Body.Close()
	if x.message.Method != mcp.Initialize {
		x.release()
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		// A server need not offer the GET stream.
		if x.method == http.MethodPost {
			x.readRefusal(ctx, response)
		}
		return BodySummary{}, true
	}

	expectsAnswer := len(x.awaited) > 0
	read, _ = ReadBody(response, response.Body, x.number, func(event Event) {
		x.awaited.RemoveAnswered(event.Data)
		x.deliver(event, response)
		if expectsAnswer && len(x.awaited) == 0 {
			x.finish(response)
		}
	})
	if x.method != http.MethodPost {
		return read, false
	}
	if !expectsAnswer && read.Messages == 0 {
		x.conn.events <- Event{From: tape.Server, HTTP: ResponseInfo(response, x.number)}
	}
	return read, len(x.awaited) == 0
}

// readRefusal reads a response with a status of 300 or more. Its body may still answer the requests, with errors.
func (x *exchange) readRefusal(ctx context.Context, response *http.Response) {
	expectsAnswer := len(x.awaited) > 0
	var explanation []byte
	_, _ = ReadBody(response, response.Body, x.number, func(event Event) {
		if !x.awaited.RemoveAnswered(event.Data) {
			explanation = bytes.Clone(event.Data)
			return
		}
		if response.StatusCode == http.StatusUnauthorized {
			event.Err = Refusal(response)
		}
		x.deliver(event, response)
		if len(x.awaited) == 0 {
			x.finish(response)
		}
	})
	if expectsAnswer && len(x.awaited) == 0 {
		return
	}
	x.conn.events <- Event{
		From:   tape.Server,
		Data:   explanation,
		HTTP:   ResponseInfo(response, x.number),
		Err:    x.conn.explain(ctx, response),
		Lost:   x.awaited,
		Broken: response.StatusCode < http.StatusBadRequest,
	}
}

func (x *exchange) deliver(event Event, response *http.Response) {
	event.Data = bytes.Clone(event.Data)
	x.conn.learn(x, response, event.Data)
	x.conn.events <- event
}

// finish is for a response that has brought all its answers. Some servers leave its stream open.
func (x *exchange) finish(response *http.Response) {
	x.release()
	time.AfterFunc(streamWait, func() { _ = response.Body.Close() })
}
