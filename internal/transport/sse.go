package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/mcptape/mcptape/tape"
)

// An sseEvent is one server-sent event. Its data is valid until the next one.
type sseEvent struct {
	name, id string
	retry    time.Duration
	data     []byte
	dropped  int // bytes of an event that is over the limit
}

// readSSE gives each event to use as soon as its last byte has been read.
func readSSE(src io.Reader, use func(sseEvent)) error {
	p := sseParser{use: use}
	chunk := make([]byte, chunkSize/4)
	for {
		n, err := src.Read(chunk)
		p.feed(chunk[:n])
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

type sseParser struct {
	use              func(sseEvent)
	event            sseEvent
	line             []byte
	lineLength       int
	afterCR, started bool
	hasData          bool
}

// feed takes the next bytes of the stream. A line ends with LF, CR or CRLF.
func (p *sseParser) feed(chunk []byte) {
	for len(chunk) > 0 {
		endsCRLF := p.afterCR && chunk[0] == '\n'
		p.afterCR = false
		if endsCRLF {
			chunk = chunk[1:]
			continue
		}
		// Two searches for one byte are faster than one for either.
		end := bytes.IndexByte(chunk, '\n')
		if end < 0 {
			end = len(chunk)
		}
		if cr := bytes.IndexByte(chunk[:end], '\r'); cr >= 0 {
			end = cr
		}
		p.extendLine(chunk[:end])
		if end == len(chunk) {
			return
		}
		p.afterCR = chunk[end] == '\r'
		p.endLine()
		chunk = chunk[end+1:]
	}
}

func (p *sseParser) extendLine(piece []byte) {
	p.lineLength += len(piece)
	if p.event.dropped == 0 && p.lineLength+len(p.event.data) <= tape.MaxLineSize {
		p.line = append(p.line, piece...)
		return
	}
	p.event.dropped += len(p.event.data) + len(p.line) + len(piece)
	p.event.data, p.line = nil, nil
}

func (p *sseParser) endLine() {
	line, isBlank := p.line, p.lineLength == 0
	if !p.started {
		line = bytes.TrimPrefix(line, []byte("\ufeff")) // the format allows one, and is always UTF-8
	}
	p.started = true
	p.line = p.line[:0]
	p.lineLength = 0
	if isBlank {
		p.use(p.event)
		p.event = sseEvent{data: p.event.data[:0]}
		p.hasData = false
		return
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "data":
		if p.hasData {
			p.event.data = append(p.event.data, '\n')
		}
		p.event.data = append(p.event.data, value...)
		p.hasData = true
	case "event":
		p.event.name = string(value)
	case "id":
		p.event.id = string(value)
	case "retry":
		ms, _ := strconv.ParseUint(string(value), 10, 31)
		p.event.retry = time.Duration(ms) * time.Millisecond
	}
}

// WriteSSE sends a message, which must be on one line, as an event.
func WriteSSE(w http.ResponseWriter, msg []byte) {
	_, _ = fmt.Fprintf(w, "event: message\ndata: %s\n\n", msg) // a client that has gone shows in the request's context
	_ = http.NewResponseController(w).Flush()
}

// StartSSE begins a response of server-sent events.
func StartSSE(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", EventStream)
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	w.WriteHeader(status)
	_ = http.NewResponseController(w).Flush()
}
