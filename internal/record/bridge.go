package record

import (
	"bytes"
	"io"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// Bridge lets a stdio client talk to a remote server, until the client closes
// its output and has its answers. Warn is told why a message was not delivered.
func Bridge(client Client, conn transport.Conn, rec *Recorder, header tape.Header, warn func(error)) {
	session := rec.Open(header)
	gone := make(chan struct{})
	defer close(gone)
	go func() {
		_ = transport.Relay(nil, client.In, tape.Client, func(event transport.Event) {
			if len(bytes.TrimSpace(event.Data)) == 0 && event.Omitted == "" {
				return
			}
			if event.Data == nil {
				session.Record(event)
				return
			}
			conn.Send(event.Data, func(info *tape.HTTP) {
				event.HTTP = info
				session.Record(event)
			})
		})
		client.awaitAnswers(session, gone)
		conn.Close()
	}()
	go func() {
		select {
		case <-client.Signals:
			conn.Close()
		case <-gone:
		}
	}()
	for event := range conn.Events() {
		session.Record(event)
		if err := deliver(client.Out, event, warn); err != nil {
			conn.Close()
		}
	}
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
