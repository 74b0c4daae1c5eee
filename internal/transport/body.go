package transport

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
	"slices"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A HeldBody is a response's body that is also on its way to a client. ReadBody
// calls Release whenever it has given out each message in the bytes that it has read.
type HeldBody interface {
	io.Reader
	io.ByteReader // or gzip would read further than it has decoded
	Release()
}

// A releasingReader releases held before each read of the decoded body.
type releasingReader struct {
	decoded io.Reader
	held    HeldBody
}

func (r releasingReader) Read(p []byte) (int, error) {
	r.held.Release()
	return r.decoded.Read(p)
}

// A gzipReader yields the end of each member at once. A gzip.Reader alone waits for the next member first.
type gzipReader struct {
	src      flate.Reader
	member   gzip.Reader
	inMember bool
}

func newGzipReader(src io.Reader) *gzipReader {
	if exact, ok := src.(flate.Reader); ok {
		return &gzipReader{src: exact}
	}
	return &gzipReader{src: bufio.NewReader(src)}
}

func (z *gzipReader) Read(p []byte) (int, error) {
	if !z.inMember {
		if err := z.member.Reset(z.src); err != nil {
			return 0, err
		}
		z.member.Multistream(false)
		z.inMember = true
	}
	n, err := z.member.Read(p)
	if errors.Is(err, io.EOF) {
		z.inMember = false
		return n, nil
	}
	return n, err
}

// readMessage reads a body that is one message. It gives out a JSON message as
// soon as it is whole, since a peer that decodes a stream does not wait for the body's end.
func readMessage(body io.Reader, give func(Event)) error {
	const smallestRead = 512
	var data []byte
	var document rawjson.Partial
	for {
		data = slices.Grow(data, smallestRead)
		n, err := body.Read(data[len(data):cap(data)])
		data = bytes.TrimLeft(data[:len(data)+n], jsonSpace)
		if len(data) > tape.MaxLineSize {
			give(Event{Omitted: "a body that is over the limit"})
			return nil
		}
		if err != nil || completesMessage(&document, data, data[max(0, len(data)-n):]) {
			if msg := bytes.TrimSpace(data); len(msg) > 0 {
				give(Event{Data: msg})
			}
			data = nil
			document = rawjson.Partial{}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

const jsonSpace = " \t\r\n"
