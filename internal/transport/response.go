package transport

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// The media types of Streamable HTTP.
const (
	JSON        = "application/json"
	EventStream = "text/event-stream"
)

// ErrOldSSE explains a server that opens its stream with an "endpoint" event.
var ErrOldSSE = errors.New("the server speaks the deprecated HTTP+SSE transport of 2024, " +
	"which mcptape does not; Streamable HTTP is often served at /mcp")

// protocolHeaders are all that a tape keeps. A list of those to drop would miss someone's credential.
var protocolHeaders = []string{
	"Content-Type", mcp.HeaderVersion, mcp.HeaderMethod, mcp.HeaderName, "Www-Authenticate", "Retry-After", "Allow",
}

// ForTape returns the headers that go on a tape. Of a session id or a mirrored
// argument it keeps only that there was one.
func ForTape(header http.Header) map[string]string {
	kept := map[string]string{}
	for name, values := range header {
		lower, value := strings.ToLower(name), strings.Join(values, ", ")
		// Redaction cannot see into a name that is sent as base64.
		isEncodedName := name == mcp.HeaderName && strings.HasPrefix(value, "=?")
		if name == mcp.HeaderSession || strings.HasPrefix(name, mcp.HeaderParamPrefix) || isEncodedName {
			kept[lower] = subst.Placeholder(subst.Label(lower))
		} else if slices.Contains(protocolHeaders, name) {
			kept[lower] = value
		}
	}
	return kept
}

// ResponseInfo returns what a tape says of the response in the exchange with that number.
func ResponseInfo(response *http.Response, exchange int) *tape.HTTP {
	return &tape.HTTP{Exchange: exchange, Status: response.StatusCode, Headers: ForTape(response.Header)}
}

// HasEventStream reports whether a response's body is server-sent events.
func HasEventStream(response *http.Response) bool {
	return IsEventStream(response.Header.Get("Content-Type"))
}

// IsEventStream reports whether a Content-Type is that of server-sent events.
func IsEventStream(contentType string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(contentType)), EventStream)
}

// A BodySummary is what a response's body said beside its messages.
type BodySummary struct {
	// Messages counts the events that were given out.
	Messages    int
	LastEventID string
	Retry       time.Duration
}

// ReadBody gives each message in a response's body to use, as an event of the
// given exchange, before it reads on. The event's data is valid only during that call.
func ReadBody(response *http.Response, body io.Reader, exchange int, use func(Event)) (read BodySummary, err error) {
	info := ResponseInfo(response, exchange)
	give := func(event Event) {
		event.From, event.HTTP = tape.Server, info
		read.Messages++
		use(event)
	}
	held, isHeld := body.(HeldBody)
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		body = newGzipReader(body)
	default:
		give(Event{Omitted: fmt.Sprintf("a body in the encoding %q", encoding)})
		return read, nil
	}
	if isHeld {
		body = releasingReader{body, held}
	}
	if !HasEventStream(response) {
		err = readMessage(body, give)
		return read, err
	}
	err = readSSE(body, func(event sseEvent) {
		read.LastEventID = cmp.Or(event.id, read.LastEventID)
		read.Retry = cmp.Or(event.retry, read.Retry)
		switch {
		case event.name == "endpoint":
			give(Event{Omitted: "the endpoint of an HTTP+SSE session", Err: ErrOldSSE})
		case event.dropped > 0:
			give(Event{Omitted: overLimit(event.dropped)})
		case len(bytes.TrimSpace(event.data)) > 0:
			give(Event{Data: event.data})
		}
	})
	return read, err
}
