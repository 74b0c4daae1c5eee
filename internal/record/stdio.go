package record

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// exitWait is how long the end of the server's stdout is held back, in case the server is exiting.
// A client may kill us when it sees that end, and the tape should have the exit code by then.
const exitWait = transport.Grace / 2

var errStillRunning = errors.New("the server is still running after its stdin was closed, so it gets SIGTERM")

// Stdio relays between client and server until the server has ended and the
// client has all of its output. After a signal it does not wait long for a reader.
func Stdio(client Client, server *transport.Process, rec *Recorder, header tape.Header) tape.End {
	session := sync.OnceValue(func() *Session { return rec.Open(header) })
	recordEnd := func() {
		end := server.Wait()
		session().Record(transport.Event{End: &end})
	}
	p := &stdioProxy{client: client, server: server, finished: make(chan struct{})}
	go func() {
		defer close(p.finished)
		p.relay(session())
		recordEnd()
	}()

	go func() {
		select {
		case <-p.finished:
		case <-client.RunEnded:
			p.stop(transport.Grace)
		}
	}()

	select {
	case <-p.finished:
	case sig := <-client.Signals:
		server.Interrupt(sig)
		if !transport.ClosesWithin(p.finished, readerWait) {
			transport.ClosesWithin(inBackground(recordEnd), readerWait)
		}
	}
	return server.Wait()
}

type stdioProxy struct {
	client   Client
	server   *transport.Process
	finished chan struct{} // closed when the session's end is on the tape
	stopping sync.Once
}

// relay returns when the client has all the server's output.
func (p *stdioProxy) relay(session *Session) {
	in := &countingReader{Reader: p.client.In}
	inputEnded := inBackground(func() {
		if session.Relay(p.server.Stdin, in, tape.Client) != nil {
			closeIfPossible(p.client.In) // the client learns that the server does not read, as it would without us
		}
		_ = p.server.Stdin.Close()
	})
	outputEnded := inBackground(func() {
		if session.Relay(transport.OwnOutput(p.client.Out), p.server.Stdout, tape.Server) != nil {
			_ = p.server.Stdout.Close() // the server learns that the client is gone
			p.stop(transport.Grace)
		}
	})
	go func() {
		<-outputEnded
		if !transport.ClosesWithin(p.finished, exitWait) {
			closeIfPossible(p.client.Out)
		}
	}()
	go p.stopWhenDone(watch{
		inputEnded:   inputEnded,
		serverGone:   p.server.Exited(),
		isUpToServer: p.clientHasClosedInput,
		sent:         func() int { return int(in.count.Load()) },
		pending: func() int {
			if transport.IsClosed(outputEnded) {
				return 0
			}
			return session.pending()
		},
	})
	_ = transport.Relay(transport.BestEffort(p.client.Err), p.server.Stderr, tape.Stderr, session.Record)
	<-outputEnded
}

// clientHasClosedInput sees the end of input even behind bytes that the server does not read.
func (p *stdioProxy) clientHasClosedInput() bool {
	file, isFile := p.client.In.(*os.File)
	return isFile && transport.IsComplete(file)
}

func (p *stdioProxy) stopWhenDone(w watch) {
	if err := p.client.awaitAnswers(w); err != nil {
		p.client.Warn(err)
	}
	p.stop(2 * transport.Grace)
}

func (p *stdioProxy) stop(wait time.Duration) {
	p.stopping.Do(func() {
		p.server.Stop(wait, func() { p.client.Warn(errStillRunning) })
	})
}

func closeIfPossible(stream any) {
	if closer, ok := stream.(io.Closer); ok {
		_ = closer.Close()
	}
}

type countingReader struct {
	io.Reader
	count atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}
