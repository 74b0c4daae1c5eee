package record

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// maxBacklog is how much of the client's input may wait for the server. Past that, the client has to wait.
const maxBacklog = 1 << 20

// Bridge lets a stdio client talk to a remote server, until the client closes
// its output and has its answers. Warn is told why a message was not delivered.
func Bridge(client Client, conn transport.Conn, rec *Recorder, header tape.Header, warn func(error)) {
	b := &bridge{client: client, conn: conn, finished: make(chan struct{})}
	b.warn = func(err error) { transport.AwaitReader(func() { warn(err) }) }
	session := sync.OnceValue(func() *Session { return rec.Open(header) })
	go func() {
		defer close(b.finished)
		b.relay(session())
	}()

	select {
	case <-b.finished:
		return
	case <-client.Signals:
	case <-client.RunEnded:
	}
	conn.Abort()
	if !transport.ClosesWithin(b.finished, readerWait) {
		recordEnd := func() { session().Record(transport.Event{End: &tape.End{}}) }
		transport.ClosesWithin(inBackground(recordEnd), readerWait)
	}
}

type bridge struct {
	client   Client
	conn     transport.Conn
	warn     func(error)
	finished chan struct{} // closed when the session's end is on the tape
}

func (b *bridge) relay(session *Session) {
	inputEnded := inBackground(func() {
		_ = transport.Relay(nil, b.client.In, tape.Client, func(event transport.Event) { b.send(session, event) })
	})
	go b.closeWhenDone(watch{
		inputEnded:   inputEnded,
		serverGone:   b.finished,
		isUpToServer: b.isBackedUp,
		sent:         func() int { return b.conn.Backlog().Taken },
		pending:      session.pending,
	})
	out := transport.OwnOutput(b.client.Out)
	for event := range b.conn.Events() {
		session.Record(event)
		if err := deliver(out, event, b.warn); err != nil {
			b.conn.Abort() // the client is gone
		}
		if len(event.Lost) > 0 {
			session.forgetExchange(event.HTTP.Exchange)
		}
	}
}

func (b *bridge) send(session *Session, event transport.Event) {
	if len(bytes.TrimSpace(event.Data)) == 0 && event.Omitted == "" {
		return
	}
	if event.Data == nil {
		session.Record(event)
		return
	}
	for b.isBackedUp() {
		time.Sleep(fastPoll)
	}
	b.conn.Send(event.Data, func(info *tape.HTTP) {
		event.HTTP = info
		session.Record(event)
	})
}

func (b *bridge) isBackedUp() bool { return b.conn.Backlog().Bytes > maxBacklog }

func (b *bridge) closeWhenDone(w watch) {
	if err := b.client.awaitAnswers(w); err != nil {
		b.warn(err)
		b.conn.Abort()
		return
	}
	b.conn.Close()
}

// deliver gives the client an error for each request that HTTP left unanswered, since stdio has no statuses.
func deliver(out io.Writer, event transport.Event, warn func(error)) error {
	if event.Err != nil {
		warn(event.Err)
	}
	var lines []byte
	if line := event.Line(nil, time.Time{}); line.Msg != nil && len(event.Lost) == 0 {
		lines = append(bytes.Clone(line.Msg), '\n')
	}
	for _, request := range event.Lost {
		lines = append(lines, mcp.NewError(request.ID, mcp.CodeInternal, "mcptape: "+event.Err.Error(), nil)...)
		lines = append(lines, '\n')
	}
	if lines == nil {
		return nil
	}
	_, err := out.Write(lines)
	return err
}
