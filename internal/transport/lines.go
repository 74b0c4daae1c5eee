package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const chunkSize = 64 << 10

// Relay copies src to dst unchanged, and gives each line to use before dst has
// all of it. The event's data is valid only during that call. Dst may be nil.
// If dst fails, Relay stops with that error.
func Relay(dst io.Writer, src io.Reader, from tape.Side, use func(Event)) error {
	return RelayWithPreview(dst, src, from, use, func([]byte) {})
}

// RelayWithPreview is Relay that also shows preview the start of a line, each time that more of it has
// arrived but not its end. Those bytes do not change until use has been called for that line, and has returned.
func RelayWithPreview(dst io.Writer, src io.Reader, from tape.Side, use func(Event), preview func(start []byte)) error {
	f := framer{from: from, use: use}
	chunk := make([]byte, chunkSize)
	for {
		n, err := src.Read(chunk)
		f.feed(chunk[:n])
		if len(f.partial) > 0 && !f.given {
			preview(slices.Clip(f.partial))
		}
		if n > 0 && dst != nil {
			if _, err := dst.Write(chunk[:n]); err != nil {
				return err
			}
		}
		if err != nil {
			f.end()
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

// A framer cuts a stream into lines.
type framer struct {
	from     tape.Side
	use      func(Event)
	partial  []byte
	document rawjson.Partial // follows partial
	dropped  int             // bytes of a line that is over the limit
	given    bool            // the current line was used before its line end came, and only space has followed
}

func (f *framer) feed(chunk []byte) {
	for len(chunk) > 0 {
		piece, rest, whole := bytes.Cut(chunk, []byte("\n"))
		chunk = rest
		if len(bytes.TrimSpace(piece)) > 0 {
			f.noteMissingNewline()
		}
		line := piece
		if !whole || len(f.partial) > 0 || f.dropped > 0 {
			f.keep(piece)
			line = f.partial
		}
		switch {
		case whole && f.given:
			f.reset()
		case whole:
			f.emit(line)
		case f.from != tape.Stderr && completesMessage(&f.document, f.partial, piece):
			f.emit(f.partial)
			f.given = true
		}
	}
}

// end takes the end of the stream.
func (f *framer) end() {
	f.noteMissingNewline()
	if len(f.partial) > 0 || f.dropped > 0 {
		f.emit(f.partial)
	}
}

// noteMissingNewline is called when the line of a message that was used early can no longer end as it should.
func (f *framer) noteMissingNewline() {
	if f.given && f.from == tape.Server {
		f.use(Event{From: f.from, Omitted: mcp.MissingNewline})
	}
	f.given = false
}

func (f *framer) keep(piece []byte) {
	if f.dropped > 0 || len(f.partial)+len(piece) > tape.MaxLineSize {
		f.dropped += len(f.partial) + len(piece)
		f.partial = nil
		return
	}
	f.partial = append(f.partial, piece...)
}

// completesMessage reports whether piece, the end of what has arrived, has made that a whole message or batch.
// That matters because a peer that decodes a stream acts on a message without waiting for what ends it.
func completesMessage(document *rawjson.Partial, arrived, piece []byte) bool {
	piece = bytes.TrimSpace(piece)
	endsInBracket := bytes.HasSuffix(piece, []byte("}")) || bytes.HasSuffix(piece, []byte("]"))
	if !endsInBracket || document.Closed() {
		return false
	}
	document.Advance(arrived, nil)
	// Without an object it is no batch, but output such as the "[1]" that starts a line of a log.
	return document.Closed() && bytes.IndexByte(arrived, '{') >= 0 && rawjson.IsDocument(arrived)
}

func (f *framer) emit(line []byte) {
	event := Event{From: f.from, Data: bytes.TrimSuffix(line, []byte("\r"))}
	if f.dropped > 0 {
		event = Event{From: f.from, Omitted: overLimit(f.dropped)}
	}
	f.use(event)
	f.reset()
}

func (f *framer) reset() { *f = framer{from: f.from, use: f.use, partial: f.partial[:0]} }

func overLimit(size int) string {
	return fmt.Sprintf("a line of %d bytes, which is over the limit", size)
}
