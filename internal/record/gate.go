package record

import (
	"bytes"
	"errors"
	"io"
)

// A gate holds back a response body until it has been recorded. The recorder
// reads the body through it, and what was read is passed on only at the next
// Read. By then the recorder has written each message that those bytes complete.
type gate struct {
	src io.Reader
	dst io.Writer
	// streams means that the body is a stream of events. Any other body is one message, recorded at its end.
	streams bool

	held []byte
	err  error // what ended src
}

func (g *gate) Read(p []byte) (int, error) {
	if g.err != nil {
		return 0, io.EOF
	}
	visible := len(bytes.TrimRight(g.held, " \t\r\n"))
	if g.streams || visible == 0 {
		g.forward(len(g.held))
	} else {
		g.forward(visible - 1) // without its closing bracket, a message is of no use to the client
	}
	n, err := g.src.Read(p)
	g.held = append(g.held, p[:n]...)
	g.err = err
	return n, err
}

func (g *gate) forward(n int) {
	if n > 0 {
		_, _ = g.dst.Write(g.held[:n]) // a client that has gone cancels the request to the server
		g.held = g.held[:copy(g.held, g.held[n:])]
	}
}

// open passes on all the rest, also what the recorder could not decode. It returns why the body broke off, or nil.
func (g *gate) open() error {
	_, _ = io.Copy(io.Discard, g) // g.err has it
	g.forward(len(g.held))
	if errors.Is(g.err, io.EOF) {
		return nil
	}
	return g.err
}
