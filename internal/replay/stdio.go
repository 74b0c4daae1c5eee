package replay

import (
	"bytes"
	"cmp"
	"context"
	"io"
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
			_, writeErr = out.Write(append(msg[:len(msg):len(msg)], '\n'))
		}
	}
	connected, disconnect := context.WithCancel(context.Background())
	client := s.NewClient(connected, send)
	var playing sync.WaitGroup
	err := transport.Relay(nil, in, tape.Client, func(event transport.Event) {
		if event.Omitted == "" && len(bytes.TrimSpace(event.Data)) == 0 {
			return
		}
		switch response := client.Receive(bytes.Clone(event.Data), false); {
		case response == nil:
		case response.Waits:
			playing.Go(func() { response.Play(context.Background(), send) })
		default:
			response.Play(context.Background(), send)
		}
	})
	disconnect()
	playing.Wait()
	writing.Lock()
	defer writing.Unlock()
	return cmp.Or(err, writeErr)
}
