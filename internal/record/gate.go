package record

import (
	"errors"
	"io"
	"slices"
)

// A gate holds back a response body until it has been recorded. The recorder reads the
// body through it, and what was read is passed on when the recorder has caught up.
// It is a transport.HeldBody.
type gate struct {
	src io.Reader
	dst io.Writer
	// onForward is called before bytes are passed on.
	onForward func()

	held  []byte
	taken int   // how much of held the recorder has read
	err   error // what ended src
}

func (g *gate) Read(p []byte) (int, error) {
	g.fill()
	n := copy(p, g.held[g.taken:])
	g.taken += n
	if g.taken == len(g.held) {
		return n, g.err
	}
	return n, nil
}

func (g *gate) ReadByte() (byte, error) {
	g.fill()
	if g.taken == len(g.held) {
		return 0, g.err
	}
	g.taken++
	return g.held[g.taken-1], nil
}

// fill reads until there is something that the recorder has not had, or the body has ended.
func (g *gate) fill() {
	const smallestRead = 32 << 10
	for g.taken == len(g.held) && g.err == nil {
		g.held = slices.Grow(g.held, smallestRead)
		n, err := g.src.Read(g.held[g.taken:cap(g.held)])
		g.held = g.held[:g.taken+n]
		g.err = err
	}
}

// Release passes on what the recorder has read, except at the body's end: the tape gets that first.
func (g *gate) Release() {
	if g.err == nil {
		g.forward()
	}
}

func (g *gate) forward() {
	if g.taken == 0 {
		return
	}
	g.onForward()
	_, _ = g.dst.Write(g.held[:g.taken]) // a client that has gone cancels the request to the server
	g.held = slices.Delete(g.held, 0, g.taken)
	g.taken = 0
}

// open passes on all the rest, also what the recorder could not decode. It returns why the body broke off, or nil.
func (g *gate) open() error {
	for {
		g.taken = len(g.held)
		g.forward()
		if errors.Is(g.err, io.EOF) {
			return nil
		}
		if g.err != nil {
			return g.err
		}
		g.fill()
	}
}
