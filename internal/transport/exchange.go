package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

const (
	// maxResumes is how often in a row a stream is resumed without bringing a new event.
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
	// hangUp closes the request, once it has been started.
	hangUp context.CancelFunc
	// cancels is the open request that this message cancels, if any.
	cancels  *exchange
	response openResponse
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
		if read.LastEventID != "" && read.LastEventID != lastEventID {
			lastEventID = read.LastEventID
			resumes = 0
		}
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
		x.conn.events <- Event{From: tape.Server, HTTP: info, Err: err, Lost: x.awaited.Requests(), Broken: true}
	}
}

// readResponse delivers the messages of one response, and reports whether the exchange is over.
func (x *exchange) readResponse(ctx context.Context, response *http.Response) (read BodySummary, over bool) {
	defer response.Body.Close()
	if x.message.Method != mcp.Initialize {
		x.release()
	}
	x.response.begin(response, x.number)
	if response.StatusCode >= http.StatusMultipleChoices {
		// A server need not offer the GET stream.
		if x.method == http.MethodPost {
			x.readRefusal(ctx, response)
		}
		return BodySummary{}, true
	}

	expectsAnswer := x.awaited.Any()
	read, _ = ReadBody(response, io.TeeReader(response.Body, &x.response), x.number, func(event Event) {
		isAnswer := x.awaited.RemoveAnswered(event.Data)
		x.deliver(event, response)
		if isAnswer && !x.awaited.Any() {
			x.finish(ctx)
		}
	})
	if x.method != http.MethodPost {
		return read, false
	}
	if !expectsAnswer && read.Messages == 0 {
		x.conn.events <- Event{From: tape.Server, HTTP: ResponseInfo(response, x.number)}
	}
	return read, !x.awaited.Any()
}

// readRefusal reads a response with a status of 300 or more. Its body may still answer the requests, with errors.
func (x *exchange) readRefusal(ctx context.Context, response *http.Response) {
	expectsAnswer := x.awaited.Any()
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
		if !x.awaited.Any() {
			x.finish(ctx)
		}
	})
	if expectsAnswer && !x.awaited.Any() {
		return
	}
	x.conn.events <- Event{
		From:   tape.Server,
		Data:   explanation,
		HTTP:   ResponseInfo(response, x.number),
		Err:    x.conn.explain(ctx, response),
		Lost:   x.awaited.Requests(),
		Broken: response.StatusCode < http.StatusBadRequest,
	}
}

func (x *exchange) deliver(event Event, response *http.Response) {
	x.response.delivered(event.Data)
	event.Data = bytes.Clone(event.Data)
	x.conn.learn(x, response, event.Data)
	if !x.awaited.Any() {
		x.conn.untrack(x)
	}
	x.conn.events <- event
}

// finish is for a response that has brought all its answers. Some servers leave its stream open.
func (x *exchange) finish(ctx context.Context) {
	x.release()
	go func() {
		closesInTime(ctx.Done(), streamWait)
		x.hangUp()
	}()
}

// isHangUp reports whether the message cancels a modern request, which is done by closing its response.
func (x *exchange) isHangUp() bool { return x.cancels != nil && mcp.IsModern(x.cancels.message.Params) }
