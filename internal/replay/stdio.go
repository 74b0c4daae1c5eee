package replay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// delaysAfterEOF is how long recorded delays are still waited out once the client has closed its end.
// It may have piped its requests in and want the answers, or it may be waiting for us to exit.
const delaysAfterEOF = 1500 * time.Millisecond

// ServeStdio answers one client until it closes in and all its requests are answered, until a
// write to out fails, or until the server is to crash. Then the error is a Crash.
func (s *Server) ServeStdio(in io.Reader, out io.Writer) error {
	served, stop := context.WithCancelCause(context.Background())
	var writing sync.Mutex
	send := func(msg []byte) {
		writing.Lock()
		defer writing.Unlock()
		if served.Err() != nil {
			return
		}
		// Clipped, so that the newline does not overwrite what follows msg in the tape's memory.
		if _, err := out.Write(append(slices.Clip(msg), '\n')); err != nil {
			stop(err)
		}
	}
	go func() { stop(cmp.Or(s.answerLines(served, in, send, stop), io.EOF)) }()
	<-served.Done()
	writing.Lock() // so that no message is left half written
	defer writing.Unlock()
	if err := context.Cause(served); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// answerLines returns when in has ended and all its requests are answered.
func (s *Server) answerLines(ctx context.Context, in io.Reader, send func([]byte), crash func(error)) error {
	connected, disconnect := context.WithCancel(ctx)
	hurry := make(chan struct{})
	client := s.NewClient(connected, send)
	client.hurry = hurry
	var playing sync.WaitGroup
	err := transport.Relay(nil, in, tape.Client, func(line transport.Event) {
		if ctx.Err() != nil || (line.Omitted == "" && len(bytes.TrimSpace(line.Data)) == 0) {
			return
		}
		response := client.Receive(bytes.Clone(line.Data), false)
		if response == nil {
			return
		}
		play := func() {
			response.Play(ctx, send)
			if response.Crash != nil {
				crash(Crash{*response.Crash})
			}
		}
		if response.Waits {
			playing.Go(play)
		} else {
			play()
		}
	})
	disconnect()
	timer := time.AfterFunc(delaysAfterEOF, func() { close(hurry) })
	defer timer.Stop()
	playing.Wait()
	return err
}
