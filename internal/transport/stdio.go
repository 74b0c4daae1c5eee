package transport

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/mcptape/mcptape/tape"
)

type stdioConn struct {
	process  *Process
	outgoing *queue[[]byte]
	written  chan struct{}
	events   chan Event

	stdout, stderr lineStart
}

// Spawn starts a server and connects to it. Its stderr is also copied to stderr, if that is set.
func Spawn(command, env []string, stderr io.Writer) (Conn, error) {
	process, err := Start(command, env)
	if err != nil {
		return nil, err
	}
	c := &stdioConn{process: process, outgoing: newQueue[[]byte](), written: make(chan struct{}), events: make(chan Event)}
	go c.write()
	go c.read(stderr)
	return c, nil
}

func (c *stdioConn) write() {
	defer close(c.written)
	for msg := range c.outgoing.all() {
		_, _ = c.process.Stdin.Write(msg) // a dead server shows in Events
	}
}

func (c *stdioConn) read(stderr io.Writer) {
	var readers sync.WaitGroup
	readers.Go(func() {
		c.relay(nil, c.process.Stdout, tape.Server, &c.stdout)
		c.Close() // a server that closed its stdout can answer nothing
	})
	readers.Go(func() { c.relay(BestEffort(stderr), c.process.Stderr, tape.Stderr, &c.stderr) })
	readers.Wait()
	end := c.process.Wait()
	_ = c.process.Stdout.Close()
	_ = c.process.Stderr.Close()
	c.events <- Event{End: &end}
	close(c.events)
}

func (c *stdioConn) relay(dst io.Writer, src io.Reader, from tape.Side, unfinished *lineStart) {
	deliver := func(event Event) {
		unfinished.set(nil)
		event.Data = bytes.Clone(event.Data)
		c.events <- event
	}
	_ = RelayWithPreview(dst, src, from, deliver, unfinished.set)
}

func (c *stdioConn) Send(msg []byte, note func(*tape.HTTP)) {
	const overhead = 64
	note(nil)
	c.outgoing.put(slices.Concat(msg, []byte("\n")), len(msg)+overhead)
}

func (c *stdioConn) Backlog() Backlog { return c.outgoing.backlog() }

func (c *stdioConn) Events() <-chan Event { return c.events }

func (c *stdioConn) Close() {
	c.outgoing.close()
	go func() {
		closesInTime(c.written, Grace)
		c.process.Stop(Grace, nil)
	}()
}

func (c *stdioConn) Abort() {
	c.outgoing.discard()
	go c.process.abort()
}
