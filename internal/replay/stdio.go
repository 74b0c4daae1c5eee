package replay

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// ServeStdio answers one client until it closes in, and all its requests are answered.
func (s *Server) ServeStdio(in io.Reader, out io.Writer) error {
	var writing sync.Mutex
	var writeErr error
	send := func(msg []byte) {
		writing.Lock()
		defer writing.Unlock()
		if writeErr == nil {
			// Clipped, so that the newline does not overwrite what follows msg in the tape's memory.
			_, writeErr = out.Write(append(slices.Clip(msg), '\n'))
		}
	}
	connected, disconnect := context.WithCancel(context.Background())
	client := s.NewClient(connected, send)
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
			playing.Go(func() { response.Play(context.Background(), send) })
		} else {
			response.Play(context.Background(), send)
		}
	})
	disconnect()
	playing.Wait()
	writing.Lock()
	defer writing.Unlock()
	return cmp.Or(err, writeErr)
}
