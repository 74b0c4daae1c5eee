package transport

import (
	"bytes"
	"cmp"
	"net/http"
	"sync"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// maxUnfinished is how much of an unfinished line or event can be shown.
const maxUnfinished = 64 << 10

// Unfinished is what a server has begun to send, and no Event has brought yet.
type Unfinished struct {
	// Output is the start of a line on stdout, or of a body or an event over HTTP.
	Output, Stderr []byte
	// Response is nil unless the request's HTTP response has begun.
	Response *tape.HTTP
}

// A lineStart holds the line that a Relay is in the middle of.
type lineStart struct {
	mu    sync.Mutex
	start []byte // the Relay's own bytes
}

func (l *lineStart) set(start []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.start = start
}

func (l *lineStart) get() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return bytes.Clone(l.start[:min(len(l.start), maxUnfinished)])
}

func (c *stdioConn) Unfinished([]byte) Unfinished {
	return Unfinished{Output: c.stdout.get(), Stderr: c.stderr.get()}
}

// An openResponse follows the response that an exchange is reading. Its body is written to it.
type openResponse struct {
	mu       sync.Mutex
	info     *tape.HTTP
	isStream bool
	start    []byte // of the body, or of the stream's current event
}

func (o *openResponse) begin(response *http.Response, exchange int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.info = ResponseInfo(response, exchange)
	o.isStream = HasEventStream(response)
	o.start = nil
}

func (o *openResponse) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	rest := p
	for _, eventEnd := range []string{"\n\n", "\r\n\r\n"} {
		if i := bytes.LastIndex(rest, []byte(eventEnd)); o.isStream && i >= 0 {
			o.start = o.start[:0]
			rest = rest[i+len(eventEnd):]
		}
	}
	o.start = append(o.start, rest[:min(len(rest), maxUnfinished-len(o.start))]...)
	return len(p), nil
}

// delivered notes that what was begun has become an Event.
func (o *openResponse) delivered(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.isStream || bytes.HasSuffix(bytes.TrimSpace(o.start), data) {
		o.start = o.start[:0]
	}
}

func (c *httpConn) Unfinished(id []byte) Unfinished {
	c.mu.Lock()
	x := cmp.Or(c.unanswered[mcp.IDKey(id)], &exchange{})
	c.mu.Unlock()
	x.response.mu.Lock()
	defer x.response.mu.Unlock()
	return Unfinished{Output: bytes.Clone(bytes.TrimSpace(x.response.start)), Response: x.response.info}
}
