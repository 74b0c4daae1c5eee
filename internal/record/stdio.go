package record

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// A Client is the stdio client that started this process.
type Client struct {
	In       io.Reader
	Out, Err io.Writer
	// Signals are those that the client meant for its server.
	Signals <-chan os.Signal
	// Timeout is how long calls may still take once the client has closed In.
	Timeout time.Duration
}

// Stdio relays between client and server until the server has ended and the
// client has all of its output.
func Stdio(client Client, server *transport.Process, rec *Recorder, header tape.Header) tape.End {
	session := rec.Open(header)
	go func() {
		_ = session.Relay(server.Stdin, client.In, tape.Client)
		_ = server.Stdin.Close()
		client.awaitAnswers(session, server.Exited())
		server.Stop(2 * transport.Grace)
	}()
	var output sync.WaitGroup
	output.Go(func() {
		if session.Relay(client.Out, server.Stdout, tape.Server) != nil {
			_ = server.Stdout.Close() // the server learns that the client is gone, as it would without us
			server.Stop(transport.Grace)
		}
	})
	output.Go(func() {
		_ = transport.Relay(transport.BestEffort(client.Err), server.Stderr, tape.Stderr, session.Record)
	})
	delivered := make(chan struct{})
	go func() {
		output.Wait()
		close(delivered)
	}()

	select {
	case <-delivered:
	case sig := <-client.Signals:
		stopOn(sig, server, delivered)
	}
	select {
	case <-server.Exited():
	case sig := <-client.Signals:
		stopOn(sig, server, delivered)
	}
	end := server.Wait()
	session.Record(transport.Event{End: &end})
	return end
}

// stopOn passes a signal on, and does not wait long for a client that has stopped reading.
func stopOn(sig os.Signal, server *transport.Process, delivered <-chan struct{}) {
	server.Interrupt(sig)
	select {
	case <-delivered:
	case <-time.After(transport.Grace / 2):
	}
}

// awaitAnswers returns when no call is pending, or when none has ended for as long as Timeout.
func (c Client) awaitAnswers(session *Session, serverGone <-chan struct{}) {
	deadline := time.Now().Add(c.Timeout)
	pending := session.pending()
	for pending > 0 && time.Now().Before(deadline) {
		select {
		case <-serverGone:
			return
		case <-time.After(10 * time.Millisecond):
		}
		if now := session.pending(); now != pending {
			pending = now
			deadline = time.Now().Add(c.Timeout)
		}
	}
}
