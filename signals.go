package main

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/transport"
)

// How long after a signal a command is ended, whatever it is doing.
const (
	stopLimit = 1800 * time.Millisecond
	// finishLimit is for finishing a tape: a recorder gives its server time to act on the signal, and a disk may be slow.
	finishLimit = 5 * time.Second
)

// lastLinesWait is how long a filter goes on reading a pipe after a signal.
const lastLinesWait = time.Second

var errInterrupted = errors.New("interrupted")

// stopping is what this process does on SIGINT, SIGTERM or SIGHUP.
var stopping struct {
	signalled context.Context
	// received may be read once signalled has ended.
	received os.Signal
	// limit is how long the command gets to end by itself, in nanoseconds. Most commands get no time.
	limit atomic.Int64
	// isExpected means that a signal is a normal way to end this command, and so is no failure.
	isExpected atomic.Bool
}

func watchSignals() {
	// A closed pipe must be an error to handle, not a signal that kills; ignoring it instead would pass to servers.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(context.Background())
	stopping.signalled = ctx
	ignoredInterrupts := signal.Ignored(os.Interrupt) // as in a script's background job
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, transport.StopSignals...)
	go func() {
		received := <-signals
		stopping.received = received
		cancel(errInterrupted)
		start := time.Now()
		for time.Since(start) < time.Duration(stopping.limit.Load()) {
			time.Sleep(10 * time.Millisecond) // the limit may grow meanwhile
		}
		abandonWork()
		if received != os.Interrupt || !ignoredInterrupts {
			dieOf(received)
		}
		os.Exit(2)
	}()
}

// abandonWork leaves no server and no temporary file behind a process that must exit at once.
func abandonWork() {
	fsutil.AbandonAll()
	transport.KillAll()
}

// dieOf ends the process by a signal where it can, since only that makes a shell leave its loop.
func dieOf(received os.Signal) {
	signal.Reset(received)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(time.Second) // until the signal arrives
	}
}

// untilStopped returns a context that a signal ends. The command then has stopLimit to stop its servers and return.
func untilStopped() context.Context {
	stopping.limit.Store(int64(stopLimit))
	return stopping.signalled
}

// serveUntilStopped is untilStopped for a command that has no other end.
func serveUntilStopped() context.Context {
	stopping.isExpected.Store(true)
	return untilStopped()
}

// recordUntilStopped is serveUntilStopped for a recorder.
func recordUntilStopped() context.Context {
	stopping.isExpected.Store(true)
	stopping.limit.Store(int64(finishLimit))
	return stopping.signalled
}

// leaveSignalsToChild is for a command that passes signals on, and ends when its child does.
func leaveSignalsToChild() {
	stopping.isExpected.Store(true)
	stopping.limit.Store(math.MaxInt64)
}

// finishDespiteSignal gives a command that has outlasted a signal the time to save its output.
func finishDespiteSignal() {
	if stopping.signalled.Err() != nil && stopping.limit.Load() > 0 {
		stopping.limit.Store(int64(finishLimit))
	}
}

// interruption returns errInterrupted if a signal may have left the command's work unfinished.
func interruption() error {
	if stopping.isExpected.Load() {
		return nil
	}
	return context.Cause(stopping.signalled)
}

// awaitLateSignal waits briefly for a signal. Ctrl-C may end a child, or the writer of a pipe, before it reaches us.
func awaitLateSignal() {
	select {
	case <-stopping.signalled.Done():
	case <-time.After(100 * time.Millisecond):
	}
}

// runAsFilter is for the commands that stream. In a live pipeline they outlast Ctrl-C,
// which the recorder before them got too, for long enough to read the end of the tape.
func runAsFilter(in *input.Input) {
	paceGC(12, 60)
	wait := lastLinesWait
	if in.Follow {
		wait = 0
	}
	gaveUp := make(chan struct{})
	in.Interrupted = sync.OnceValue(func() <-chan struct{} {
		context.AfterFunc(untilStopped(), func() { time.AfterFunc(wait, func() { close(gaveUp) }) })
		return gaveUp
	})
	in.OnLiveEnd = func(atSessionEnd bool) {
		isWhole := atSessionEnd && !transport.IsClosed(gaveUp) // a pipe that is still open may bring more sessions
		stopping.isExpected.Store(isWhole || in.Follow)
	}
}
