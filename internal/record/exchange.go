package record

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// statusWait is how long a response whose status says it all is held back, for the tape to get it with its body.
const statusWait = 250 * time.Millisecond

// An exchange is one HTTP request on its way through the proxy.
type exchange struct {
	proxy   *httpProxy
	request *http.Request
	body    []byte
	// responded means that the server has sent its headers.
	responded bool

	// These are set if the exchange is recorded.
	session     *httpSession
	number      int
	awaited     transport.Awaited
	initializes bool
	bare        sync.Once
	// recorded yields the response's body once it is on the tape, and reading is the goroutine that puts it there.
	recorded *io.PipeReader
	reading  sync.WaitGroup
}

func (x *exchange) record(event transport.Event) {
	if x.session != nil {
		x.session.Record(event)
	}
}

func (x *exchange) recordRequest() {
	header := x.request.Header
	x.awaited = transport.Await(x.body)
	x.initializes = x.awaited.Any() && x.awaited.Requests()[0].Method == mcp.Initialize
	x.session = x.proxy.sessions.enter(header.Get(mcp.HeaderSession), x.initializes)
	x.number = int(x.proxy.exchanges.Add(1))
	x.session.Hide(redact.Credentials(header))

	info := &tape.HTTP{Exchange: x.number, Method: x.request.Method, Headers: transport.ForTape(header)}
	event := transport.Event{From: tape.Client, HTTP: info}
	if len(x.body) > 0 {
		event.Data = x.body
	}
	x.record(event)
}

// RoundTrip sends the request. The body of the response yields each byte only once it has been recorded.
func (x *exchange) RoundTrip(out *http.Request) (*http.Response, error) {
	response, err := x.proxy.remote.Do(x.request.Context(), out.Method, out.URL, out.Header, x.body)
	x.responded = err == nil
	if err != nil || x.session == nil {
		return response, err
	}
	x.session.Hide(redact.Credentials(response.Header))
	if x.initializes && response.StatusCode == http.StatusOK {
		x.proxy.sessions.initialized(x.session, response.Header.Get(mcp.HeaderSession))
	}
	if x.listens(response) {
		x.recordBare(response)
	}

	// ReverseProxy changes the response that it is given, while recordBody still reads this one.
	forClient := *response
	forClient.Header = response.Header.Clone()
	forClient.Trailer = nil
	forClient.Body = io.NopCloser(x.startReading(response))
	return &forClient, nil
}

// startReading records the body in the background, and returns what has passed the gate.
func (x *exchange) startReading(response *http.Response) io.Reader {
	accepted := response.StatusCode < http.StatusMultipleChoices
	bringsAnswer := accepted && x.awaited.Any() && response.ContentLength != 0

	var writer *io.PipeWriter
	x.recorded, writer = io.Pipe()
	started := make(chan struct{})
	start := sync.OnceFunc(func() { close(started) })
	x.reading.Go(func() {
		defer response.Body.Close()
		defer start()
		gate := &gate{src: response.Body, dst: writer, onForward: start}
		x.recordBody(response, gate)
		_ = writer.CloseWithError(gate.open()) // the client must see a broken response as broken
	})

	// A status such as 202 is all that the client waits for, so it too must be on the tape first.
	switch {
	case bringsAnswer || transport.HasEventStream(response):
	case response.ContentLength == 0:
		<-started
	case !transport.ClosesWithin(started, statusWait) && accepted:
		// Not for a refusal: a bare one would end its calls, and the body may yet answer them.
		x.recordBare(response)
	}
	return x.recorded
}

// flushHeaders sends the response's headers, if they are still waiting. ReverseProxy
// sends them in the background, and drops them if the body breaks first.
func (x *exchange) flushHeaders(w http.ResponseWriter) {
	if x.responded {
		_ = http.NewResponseController(w).Flush()
	}
}

// close waits until the end of the response is on the tape, and leaves the session.
func (x *exchange) close() {
	if x.session == nil {
		return
	}
	if x.recorded != nil {
		_ = x.recorded.Close()
		x.reading.Wait()
	}
	x.proxy.sessions.leave(x.session)
}

// listens reports whether response is the stream on which a legacy server sends what belongs to no request.
func (x *exchange) listens(response *http.Response) bool {
	return x.request.Method == http.MethodGet && transport.HasEventStream(response)
}

// recordBare writes a line for a response's status and headers alone, once.
func (x *exchange) recordBare(response *http.Response) {
	x.bare.Do(func() {
		x.record(transport.Event{From: tape.Server, HTTP: transport.ResponseInfo(response, x.number)})
	})
}

func (x *exchange) recordBody(response *http.Response, body io.Reader) {
	read, _ := transport.ReadBody(response, body, x.number, func(event transport.Event) {
		x.awaited.RemoveAnswered(event.Data)
		if event.Err != nil {
			x.proxy.warn(event.Err)
		}
		x.record(event)
	})
	accepted := response.StatusCode < http.StatusMultipleChoices
	switch {
	case x.listens(response) || (accepted && x.awaited.Any()):
		x.recordClosed(response.StatusCode)
	case read.Messages == 0:
		x.recordBare(response)
	}
	if response.StatusCode == http.StatusUnauthorized && x.request.Header.Get("Authorization") == "" {
		x.proxy.warn(transport.Refusal(response))
	}
	if accepted && x.request.Method == http.MethodDelete {
		x.proxy.sessions.deleted(x.request.Header.Get(mcp.HeaderSession))
	}
}

// recordClosed notes who ended a response that had more to carry, unless the proxy itself did.
func (x *exchange) recordClosed(status int) {
	if x.proxy.stopping.Err() != nil {
		return
	}
	side := tape.Server
	if x.request.Context().Err() != nil {
		side = tape.Client
	}
	x.record(transport.Event{From: side, HTTP: &tape.HTTP{Exchange: x.number, Status: status, Closed: side}})
}

// fail handles a request that got no response.
func (x *exchange) fail(w http.ResponseWriter, _ *http.Request, err error) {
	if x.request.Context().Err() != nil {
		x.recordClosed(0)
		return
	}
	x.proxy.warn(err)
	message := "mcptape: " + err.Error()
	info := &tape.HTTP{Exchange: x.number, Status: http.StatusBadGateway}
	x.record(transport.Event{From: tape.Server, Data: []byte(message), HTTP: info})
	http.Error(w, message, http.StatusBadGateway)
}
