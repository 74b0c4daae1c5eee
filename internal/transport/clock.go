package transport

import (
	"io"
	"sync"
	"time"
)

const (
	// shortestStall tells a wait for a reader from the ordinary cost of a write.
	// If that cost were left out too, a server that floods us would never time out.
	shortestStall = time.Millisecond
	// recheckWait keeps a wait from spinning while the server's clock stands still.
	recheckWait = 10 * time.Millisecond
)

// stalls measures how long this process has waited for the readers of its own output.
var stalls stallClock

type stallClock struct {
	mu      sync.Mutex
	waiting int
	since   time.Time
	total   time.Duration
}

func (c *stallClock) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == 0 {
		c.since = time.Now()
	}
	c.waiting++
}

func (c *stallClock) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == 1 {
		c.total += c.current()
	}
	c.waiting--
}

func (c *stallClock) read() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total + c.current()
}

func (c *stallClock) current() time.Duration {
	if c.waiting == 0 {
		return 0
	}
	if elapsed := time.Since(c.since); elapsed >= shortestStall {
		return elapsed
	}
	return 0
}

// OwnOutput marks w as an output of this process, such as its stdout or a tape.
// While a write to it waits for the reader, no Deadline comes nearer.
func OwnOutput(w io.Writer) io.Writer { return ownOutput{w} }

type ownOutput struct{ io.Writer }

func (w ownOutput) Write(p []byte) (n int, err error) {
	AwaitReader(func() { n, err = w.Writer.Write(p) })
	return n, err
}

// AwaitReader runs a function that writes to an output of this process, with the effect of OwnOutput.
func AwaitReader(write func()) {
	stalls.begin()
	defer stalls.end()
	write()
}

// BestEffort is OwnOutput for what must not stop a relay: its writes never fail. W may be nil.
func BestEffort(w io.Writer) io.Writer {
	if w == nil {
		return nil
	}
	return bestEffort{OwnOutput(w)}
}

type bestEffort struct{ io.Writer }

func (w bestEffort) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}

// A Deadline limits the time that a server gets. Time spent waiting for
// the reader of an OwnOutput is left out, since it holds up the server too.
type Deadline struct {
	at      time.Time
	stalled time.Duration
}

// NewDeadline returns a deadline that is limit away.
func NewDeadline(limit time.Duration) Deadline { return Deadline{time.Now().Add(limit), stalls.read()} }

// Passed reports whether the server's time is up.
func (d Deadline) Passed() bool { return d.Left() <= 0 }

// NextCheck returns how long to wait before asking Passed again.
func (d Deadline) NextCheck() time.Duration { return max(d.Left(), recheckWait) }

// Left returns how much of the server's time is left.
func (d Deadline) Left() time.Duration {
	left := time.Until(d.at)
	return left + stalls.read() - d.stalled
}

// closesInTime reports whether done is closed before a Deadline of limit has passed.
func closesInTime(done <-chan struct{}, limit time.Duration) bool {
	deadline := NewDeadline(limit)
	for !ClosesWithin(done, deadline.NextCheck()) {
		if deadline.Passed() {
			return false
		}
	}
	return true
}

// ClosesWithin reports whether done is closed within limit, by the wall clock.
func ClosesWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
	case <-time.After(limit):
	}
	return IsClosed(done)
}

// IsClosed reports whether done is closed.
func IsClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
