package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

const (
	chunkSize = 64 << 10
	// maxEarlyChecks keeps the test for a whole message without a line end from
	// scanning a long line once for each of its chunks.
	maxEarlyChecks = 8
)

// Relay copies src to dst unchanged, and gives each line to use before dst has
// all of it. The event's data is valid only during that call. Dst may be nil.
// If dst fails, Relay stops with that error.
func Relay(dst io.Writer, src io.Reader, from tape.Side, use func(Event)) error {
	f := framer{from: from, use: use}
	chunk := make([]byte, chunkSize)
	for {
		n, err := src.Read(chunk)
		f.feed(chunk[:n])
		if n > 0 && dst != nil {
			if _, err := dst.Write(chunk[:n]); err != nil {
				return err
			}
		}
		if err != nil {
			if len(f.partial) > 0 || f.dropped > 0 {
				f.emit(f.partial)
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

// A framer cuts a stream into lines.
type framer struct {
	from        tape.Side
	use         func(Event)
	partial     []byte
	dropped     int // bytes of a line that is over the limit
	earlyChecks int
	given       bool // the current line was used before its line end came
}

func (f *framer) feed(chunk []byte) {
	for len(chunk) > 0 {
		line, rest, whole := bytes.Cut(chunk, []byte("\n"))
		chunk = rest
		if !whole || len(f.partial) > 0 || f.dropped > 0 {
			f.keep(line)
			line = f.partial
		}
		switch {
		case whole && f.given && len(bytes.TrimSpace(line)) == 0:
			f.partial = f.partial[:0]
			f.given = false
		case whole:
			f.emit(line)
		case f.isWholeMessage():
			f.emit(f.partial)
			f.given = true
		}
	}
}

func (f *framer) keep(piece []byte) {
	if f.dropped > 0 || len(f.partial)+len(piece) > tape.MaxLineSize {
		f.dropped += len(f.partial) + len(piece)
		f.partial = nil
		return
	}
	f.partial = append(f.partial, piece...)
}

// isWholeMessage matters because a peer that decodes a stream acts on a message
// without waiting for its line end.
func (f *framer) isWholeMessage() bool {
	text := bytes.TrimSpace(f.partial)
	if f.from == tape.Stderr || f.earlyChecks == maxEarlyChecks || !bytes.HasSuffix(text, []byte("}")) {
		return false
	}
	f.earlyChecks++
	return rawjson.IsDocument(text)
}

func (f *framer) emit(line []byte) {
	event := Event{From: f.from, Data: bytes.TrimSuffix(line, []byte("\r"))}
	if f.dropped > 0 {
		event = Event{From: f.from, Omitted: overLimit(f.dropped)}
	}
	f.use(event)
	*f = framer{from: f.from, use: f.use, partial: f.partial[:0]}
}

func overLimit(size int) string {
	return fmt.Sprintf("a line of %d bytes, which is over the limit", size)
}
