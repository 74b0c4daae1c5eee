package viewer

import (
	"context"
	"io"
	"time"

	"github.com/mcptape/mcptape/internal/input"
)

const portRetry = time.Second

// ServeWhileRecording serves the viewer beside a recording, until stop is called.
// Of several recorders one holds the port, and another takes over when it ends.
//
// OutsideDir says that the tape is not written to the tape directory, where viewers
// would find it. Each of its lines must then be written to lines, unless that is nil.
func ServeWhileRecording(
	in *input.Input, port int, outsideDir bool, warnf func(string, ...any),
) (lines io.Writer, stop func()) {
	v, err := New(&input.Input{Dir: in.Dir}, nil)
	withdraw := func() {}
	if err == nil && outsideDir {
		lines, withdraw, err = makeOffer(v.dir)
	}
	if err != nil {
		warnf("recording without the viewer: %v", err)
		return nil, func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go v.serveWhenFree(ctx, port, warnf)
	return lines, func() {
		cancel()
		withdraw()
	}
}

// serveWhenFree waits until port is free, and then serves until ctx ends.
func (v *Viewer) serveWhenFree(ctx context.Context, port int, warnf func(string, ...any)) {
	listener, err := Listen(port)
	switch {
	case err == nil:
		warnf("viewer at %s", v.URL(listener.Port()))
	case v.IsServedAt(port):
		warnf("viewer at %s", v.URL(port))
	default:
		warnf("%v; the viewer starts when it can, or run mcptape view", err)
	}
	for err != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(portRetry):
		}
		listener, err = Listen(port)
	}
	_ = v.Serve(ctx, listener) // the recording goes on without it
}
