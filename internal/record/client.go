package record

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mcptape/mcptape/internal/transport"
)

const (
	// readerWait is how long a recorder that is told to stop waits for a reader at each step.
	readerWait = 750 * time.Millisecond

	// How often a wait looks at the server's progress, while the client may send more and after that.
	slowPoll = 500 * time.Millisecond
	fastPoll = 10 * time.Millisecond
)

// A Client is the stdio client that started this process.
type Client struct {
	// In and Out are closed, if they can be, when the server closes its ends.
	In       io.Reader
	Out, Err io.Writer
	// Signals are those that the client meant for its server.
	Signals <-chan os.Signal
	// RunEnded, if set, is closed when the client's run is over. That counts as the end of its input.
	RunEnded <-chan struct{}
	// Timeout is how long calls may still take once the client has closed In.
	Timeout time.Duration
	// Warn is told why Stdio gave up on the server.
	Warn func(error)
}

// A watch is what awaitAnswers can see of a proxy.
type watch struct {
	// inputEnded is closed when all the client's input has been passed on, and serverGone when the session is over.
	inputEnded, serverGone <-chan struct{}
	// isUpToServer reports, before the input has ended, whether only the server can bring that end nearer.
	isUpToServer func() bool
	// sent grows as the server takes input.
	sent func() int
	// pending counts the calls that may still get an answer.
	pending func() int
}

// awaitAnswers returns when the client's input has ended and no call is pending. It gives
// up with an error if the server has neither taken input nor ended a call for as long as Timeout.
func (c Client) awaitAnswers(w watch) error {
	type progress struct{ sent, pending int }
	var last progress
	deadline := transport.NewDeadline(c.Timeout)
	for !transport.IsClosed(w.serverGone) {
		ended := transport.ClosesWithin(w.inputEnded, slowPoll)
		if !ended && !w.isUpToServer() {
			deadline = transport.NewDeadline(c.Timeout)
			continue
		}
		now := progress{w.sent(), w.pending()}
		switch {
		case ended && now.pending == 0:
			return nil
		case now != last:
			last = now
			deadline = transport.NewDeadline(c.Timeout)
		case deadline.Passed() && ended:
			return fmt.Errorf("giving up on the server: no answer within --timeout %s of the end of input "+
				"(calls in flight: %d)", c.Timeout, now.pending)
		case deadline.Passed():
			return fmt.Errorf("giving up on the server: it took no input within --timeout %s", c.Timeout)
		}
		time.Sleep(fastPoll)
	}
	return nil
}

// inBackground runs work, and returns a channel that is closed when it is done.
// Whatever touches the tape may block for ever, so a caller that must end waits only so long.
func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}
