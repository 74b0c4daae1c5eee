package record

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// hopHeaders concern one connection, and are not passed on.
var hopHeaders = []string{"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

type reverseProxy struct {
	remote    *transport.Remote
	sessions  sessions
	exchanges atomic.Int64
	warn      func(error)
	stopping  context.Context
}

// HTTP is a reverse proxy for remote until ctx ends. It forwards the rest of the
// origin too, such as OAuth metadata, but records only the MCP endpoint.
func HTTP(ctx context.Context, listener *transport.Listener, remote *transport.Remote, rec *Recorder, header tape.Header, warn func(error)) error {
	p := &reverseProxy{remote: remote, warn: warn, stopping: ctx}
	p.sessions = sessions{recorder: rec, header: header, byID: map[string]*Session{}}
	defer p.sessions.endAll()
	return listener.Serve(ctx, p)
}

func (p *reverseProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// With the body read first, a server that answers early cannot stall the request.
	body, ok := transport.ReadRequest(w, r)
	if !ok {
		return
	}
	target := p.targetOf(r.URL)
	x := &exchange{reverseProxy: p, request: r, awaited: mcp.RequestsIn(body)}
	if p.remote.IsEndpoint(target.Path) && r.Method != http.MethodOptions && r.Method != http.MethodHead {
		x.begin(body)
	}
	response, err := p.remote.Do(r.Context(), r.Method, target, p.headerFor(r), body)
	switch {
	case err == nil:
		defer response.Body.Close()
		x.respond(w, response)
	case r.Context().Err() != nil:
		x.closed(0)
	default:
		p.warn(err)
		x.record(transport.Event{From: tape.Server, Data: []byte("mcptape: " + err.Error()), HTTP: &tape.HTTP{Exchange: x.number, Status: http.StatusBadGateway}})
		http.Error(w, "mcptape: "+err.Error(), http.StatusBadGateway)
	}
}

// targetOf takes / and /mcp for the endpoint, whatever its own path.
func (p *reverseProxy) targetOf(asked *url.URL) *url.URL {
	target := *p.remote.URL
	if asked.Path != "/" && asked.Path != "/mcp" {
		target.Path, target.RawPath = asked.Path, asked.RawPath
	}
	if !p.remote.IsEndpoint(target.Path) {
		target.User, target.RawQuery = nil, ""
	}
	if asked.RawQuery != "" && asked.RawQuery != target.RawQuery {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+asked.RawQuery, "&")
	}
	return &target
}

func (p *reverseProxy) headerFor(r *http.Request) http.Header {
	header := withoutHops(r.Header)
	if _, given := header["User-Agent"]; !given {
		header.Set("User-Agent", "")
	}
	// The tape needs the body decoded, and gzip is the one encoding that we can undo.
	if header.Del("Accept-Encoding"); strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Accept-Encoding", "gzip")
	}
	// The listener has checked Host and Origin; a same-origin request must stay one.
	if header.Get("Origin") == "http://"+r.Host {
		header.Set("Origin", p.remote.URL.Scheme+"://"+p.remote.URL.Host)
	}
	return header
}

func withoutHops(header http.Header) http.Header {
	kept := header.Clone()
	for _, name := range append(strings.Split(header.Get("Connection"), ","), hopHeaders...) {
		kept.Del(strings.TrimSpace(name))
	}
	return kept
}

// An exchange is one request on its way through. Without a session it is not recorded.
type exchange struct {
	*reverseProxy
	request     *http.Request
	session     *Session
	number      int
	awaited     transport.Awaited
	initializes bool
}

func (x *exchange) record(event transport.Event) {
	if x.session != nil {
		x.session.Record(event)
	}
}

func (x *exchange) begin(body []byte) {
	r := x.request
	x.initializes = len(x.awaited) > 0 && x.awaited[0].Method == mcp.Initialize
	x.session, x.number = x.sessions.of(r.Header.Get(mcp.HeaderSession), x.initializes), int(x.exchanges.Add(1))
	x.session.Hide(redact.Credentials(r.Header))
	event := transport.Event{From: tape.Client, HTTP: &tape.HTTP{Exchange: x.number, Method: r.Method, Headers: transport.ForTape(r.Header)}}
	if len(body) > 0 {
		event.Data = body
	}
	x.record(event)
}

func (x *exchange) respond(w http.ResponseWriter, response *http.Response) {
	status, streams := response.StatusCode, transport.IsEventStream(response.Header.Get("Content-Type"))
	maps.Copy(w.Header(), withoutHops(response.Header))
	if _, typed := response.Header["Content-Type"]; !typed {
		w.Header()["Content-Type"] = nil // or net/http would guess one
	}
	w.WriteHeader(status)
	gate := &gate{src: response.Body, dst: w, streams: streams}
	if x.session != nil {
		x.recordResponse(response, gate)
	}
	_, _ = io.Copy(io.Discard, gate) // what could not be decoded is forwarded all the same
	if gate.forward(0); gate.srcErr != nil {
		panic(http.ErrAbortHandler) // the client must see a broken response as broken
	}
}

func (x *exchange) recordResponse(response *http.Response, gate *gate) {
	status := response.StatusCode
	if x.session.Hide(redact.Credentials(response.Header)); x.initializes && status == http.StatusOK {
		x.sessions.initialized(x.session, response.Header.Get(mcp.HeaderSession))
	}
	bare := transport.Event{From: tape.Server, HTTP: &tape.HTTP{Exchange: x.number, Status: status, Headers: transport.ForTape(response.Header)}}
	listens := gate.streams && x.request.Method == http.MethodGet
	if listens {
		x.record(bare)
	}
	read, _ := transport.ReadBody(response, gate, x.number, func(event transport.Event) {
		if x.awaited.Settle(event.Data); event.Err != nil {
			x.warn(event.Err)
		}
		x.record(event)
	})
	switch {
	case listens || (len(x.awaited) > 0 && status < http.StatusMultipleChoices):
		x.closed(status)
	case read.Messages == 0:
		x.record(bare)
	}
	if status == http.StatusUnauthorized && x.request.Header.Get("Authorization") == "" {
		x.warn(transport.Refusal(response))
	}
	if x.request.Method == http.MethodDelete && status < http.StatusMultipleChoices {
		x.sessions.end(x.request.Header.Get(mcp.HeaderSession))
	}
}

// closed notes who ended a response that had more to carry.
func (x *exchange) closed(status int) {
	side := tape.Server
	if x.stopping.Err() != nil {
		return
	} else if x.request.Context().Err() != nil {
		side = tape.Client
	}
	x.record(transport.Event{From: side, HTTP: &tape.HTTP{Exchange: x.number, Status: status, Closed: side}})
}

// A gate forwards what has been read from it only when its reader asks for
// more, by when the reader has recorded every message that it completes.
type gate struct {
	src     io.Reader
	dst     http.ResponseWriter
	streams bool
	held    []byte
	ended   bool
	srcErr  error
}

func (g *gate) Read(p []byte) (int, error) {
	if g.ended {
		return 0, io.EOF
	}
	if g.streams {
		g.forward(0)
	} else if len(g.held) > 1 {
		g.forward(1) // a plain body is recorded at its end
	}
	n, err := g.src.Read(p)
	g.held = append(g.held, p[:n]...)
	if g.ended = err != nil; !errors.Is(err, io.EOF) {
		g.srcErr = err
	}
	return n, err
}

func (g *gate) forward(keep int) {
	n := len(g.held) - keep
	_, _ = g.dst.Write(g.held[:n]) // a client that has gone cancels the upstream request
	if g.held = g.held[:copy(g.held, g.held[n:])]; g.streams {
		_ = http.NewResponseController(g.dst).Flush()
	}
}
