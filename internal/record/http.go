package record

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// quiet drops what httputil would log of a broken response. The tape and the client both show that.
var quiet = log.New(io.Discard, "", 0)

type httpProxy struct {
	remote    *transport.Remote
	sessions  *httpSessions
	exchanges atomic.Int64
	warn      func(error)
	stopping  context.Context
}

// HTTP is a reverse proxy for remote until ctx ends. It forwards the rest of the
// origin too, such as OAuth metadata, but records only the MCP endpoint.
func HTTP(
	ctx context.Context, listener *transport.Listener, remote *transport.Remote,
	rec *Recorder, header tape.Header, warn func(error),
) error {
	sessions := newHTTPSessions(rec, header, warn)
	defer sessions.endAll()
	return listener.Serve(ctx, &httpProxy{remote: remote, sessions: sessions, warn: warn, stopping: ctx})
}

func (p *httpProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// With the body read first, a server that answers early cannot stall the request.
	body, ok := transport.ReadRequest(w, r)
	if !ok {
		return
	}
	x := &exchange{proxy: p, request: r, body: body}
	if p.remote.IsEndpoint(p.targetOf(r.URL).Path) && r.Method != http.MethodOptions && r.Method != http.MethodHead {
		x.recordRequest()
	}
	defer x.close()
	defer x.flushHeaders(w)
	w.Header()["Content-Type"] = nil // or net/http would guess one for a response that has none
	proxy := httputil.ReverseProxy{Rewrite: p.rewrite, Transport: x, ErrorHandler: x.fail, ErrorLog: quiet, FlushInterval: -1}
	proxy.ServeHTTP(w, r)
}

// rewrite makes the request for the server as like the client's as it can be.
func (p *httpProxy) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL = p.targetOf(r.In.URL)
	header := r.Out.Header
	// ReverseProxy drops these, and passes on upgrades and trailers, which a tape cannot hold.
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, given := r.In.Header[name]; given {
			header[name] = values
		}
	}
	for _, name := range []string{"Connection", "Upgrade", "Te"} {
		header.Del(name)
	}
	// The tape needs the body decoded, and gzip is the one encoding that we can undo.
	header.Del("Accept-Encoding")
	if strings.Contains(r.In.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Accept-Encoding", "gzip")
	}
	// The listener has checked Host and Origin; a same-origin request must stay one.
	if header.Get("Origin") == "http://"+r.In.Host {
		header.Set("Origin", p.remote.URL.Scheme+"://"+p.remote.URL.Host)
	}
}

// targetOf takes / and /mcp for the endpoint, whatever its own path.
func (p *httpProxy) targetOf(asked *url.URL) *url.URL {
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
