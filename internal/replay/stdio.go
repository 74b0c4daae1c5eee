package replay

import (
	"bytes"
	"context"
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

// ServeStdio answers one client until it closes in and all its requests are answered, or until a write to out fails.
func (s *Server) ServeStdio(in io.Reader, out io.Writer) error {
	ended := make(chan error, 2) // by a failed write, and by the end of the input
	var writing sync.Mutex
	hasFailed := false
	send := func(msg []byte) {
		writing.Lock()
		defer writing.Unlock()
		if hasFailed {
			return
		}
		// Clipped, so that the newline does not overwrite what follows msg in the tape's memory.
		if _, err := out.Write(append(slices.Clip(msg), '\n')); err != nil {
			hasFailed = true
			ended <- err
		}
	}
	served, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { ended <- s.answerLines(served, in, send) }()
	err := <-ended
	writing.Lock() // so that no message is left half written
	defer writing.Unlock()
	return err
}

// answerLines returns when in has ended and all its requests are answered.
func (s *Server) answerLines(ctx context.Context, in io.Reader, send func([]byte)) error {
	connected, disconnect := context.WithCancel(ctx)
	hurry := make(chan struct{})
	client := s.NewClient(connected, send)
	client.hurry = hurry
	var playing sync.WaitGroup
	err := transport.Relay(nil, in, tape.Client, func(line transport.Event) {
		if line.Omitted == "" && len(bytes.TrimSpace(line.Data)) == 0 {
			return
		}
		response := client.Receive(bytes.Clone(line.Data), false)
		if response == nil {
			return
		}
		if response.Waits {
			playing.Go(func() { response.Play(ctx, send) })
		} else {
			response.Play(ctx, send)
		}
	})
	disconnect()
	timer := time.AfterFunc(delaysAfterEOF, func() { close(hurry) })
	defer timer.Stop()
	playing.Wait()
	return err
}
