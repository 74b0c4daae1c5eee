package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

const (
	stderrLinesKept = 10
	// After this many timeouts in a row the server counts as hung.
	maxTimeoutsInARow = 2
)

// Options say how to run a Plan.
type Options struct {
	Timeout time.Duration
	// Comparer has the rules, and the table from recorded values to live ones.
	Comparer compare.Comparer
	// Fill replaces placeholders on the way to the server.
	Fill subst.Table
	// Version is what a supplied handshake says that the client's is.
	Version string
	// OnEvent, if set, sees all traffic in both directions.
	OnEvent func(transport.Event)
	// OnSend, if set, is told of each recorded call just before it is sent.
	OnSend func(*Result)
	// AwaitAll waits also for the calls that were recorded without an answer.
	AwaitAll bool
	// SeeksHang waits as long as the recorded client did before it cancels, and sends nothing more after a timeout.
	SeeksHang bool
	// MirrorsParams says that the transport must know the tools' schemas to send a modern call.
	MirrorsParams bool
	// ListTools fills Outcome.Tools even if the plan does not list them.
	ListTools bool
}

// A Problem is why a call has no live counterpart to compare.
type Problem string

// The problems of a call.
const (
	TimedOut   Problem = "timed out"
	Died       Problem = "died"
	NotSent    Problem = "not run"
	NotAsked   Problem = "not asked"
	Unexpected Problem = "unexpected"
)

// A Result is what became of one recorded call. Recorded is nil for an Unexpected one.
type Result struct {
	Recorded, Live *tape.Call
	Problem        Problem
	// Table turns recorded values into live ones, as it stood after this call.
	Table subst.Table
	// Unfilled are the labels of the placeholders that were sent as they are.
	Unfilled []string
}

// An Outcome is what became of a session.
type Outcome struct {
	Results []*Result
	// End is how the server ended, and Died whether it did so before it was asked to.
	End  tape.End
	Died bool
	// Stderr is the last few lines of it.
	Stderr []string
	// Broken is why the connection to a remote server failed, if it did.
	Broken error
	// Tools are the names that the server listed.
	Tools []string
}

// A StartError means that the server never got as far as taking calls.
type StartError struct {
	Reason string
	Stderr []string
}

func (e *StartError) Error() string {
	if len(e.Stderr) == 0 {
		return e.Reason
	}
	return fmt.Sprintf("%s; its stderr ended with:\n%s", e.Reason, strings.Join(e.Stderr, "\n"))
}

type client struct {
	Options
	ctx  context.Context
	conn transport.Conn
	plan *Plan

	session       tape.Session
	pairer        tape.Pairer
	outcome       Outcome
	results       map[*tape.Call]*Result // by recorded call, and by live call
	gone, closing bool
	err           error // ends the run
	lastErr       error // the transport's last complaint
	timeouts      int

	handshake

	settleUntil time.Time

	broken map[*tape.Call]bool // those that a failed connection left without an answer

	hasTools, listedTools bool
}

// Run plays plan to a server, and closes the connection.
func Run(ctx context.Context, conn transport.Conn, plan *Plan, options Options) (*Outcome, error) {
	c := &client{
		Options: options, ctx: ctx, conn: conn, plan: plan,
		results: map[*tape.Call]*Result{}, broken: map[*tape.Call]bool{},
	}
	c.pairer.OnEnd = c.callEnded
	for _, s := range plan.steps {
		c.do(s)
	}
	for s, ok := c.nextScripted(); ok; s, ok = c.nextScripted() {
		c.do(s)
	}
	c.awaitUnanswered()
	c.awaitLateRequests()
	if c.outcome.Died = c.gone; c.ListTools {
		c.listTools()
	}
	c.closing = true
	conn.Close()
	for event := range conn.Events() {
		c.receive(event)
	}
	if start, ok := errors.AsType[*StartError](c.err); ok {
		start.Stderr = c.outcome.Stderr
	}
	return &c.outcome, c.err
}

func (c *client) stopped() bool { return c.gone || c.err != nil || c.isHung() }

func (c *client) isHung() bool {
	return c.timeouts >= maxTimeoutsInARow || (c.SeeksHang && c.timeouts > 0)
}

func (c *client) do(s step) {
	switch {
	case s.send != nil:
		c.sendStep(s)
	case s.await != nil:
		c.awaitStep(s.await)
	default:
		c.expectStep(s)
	}
}

func (c *client) nextScripted() (_ step, ok bool) {
	for c.plan.script != nil && !c.stopped() {
		select {
		case s, ok := <-c.plan.script:
			return s, ok
		case event := <-c.conn.Events():
			c.receive(event)
		case <-c.ctx.Done():
			c.err = context.Cause(c.ctx)
		}
	}
	return step{}, false
}

// waitFor handles the server's messages until done is true, and reports whether it became so.
func (c *client) waitFor(limit time.Duration, done func() bool) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for !done() {
		if c.gone || c.err != nil {
			return false
		}
		select {
		case event := <-c.conn.Events():
			c.receive(event)
		case <-timer.C:
			return false
		case <-c.ctx.Done():
			c.err = context.Cause(c.ctx)
		}
	}
	return true
}

func (c *client) pause(d time.Duration) {
	if d > 0 {
		c.waitFor(d, func() bool { return false })
	}
}

func (c *client) receive(event transport.Event) {
	switch {
	case event.End != nil:
		c.gone, c.outcome.End = true, *event.End
	case event.Err != nil:
		c.lastErr = event.Err
		for _, request := range event.Lost {
			if event.Broken {
				c.broken[c.pairer.FindInFlight(&c.session, request.ID)], c.outcome.Broken = true, event.Err
			}
		}
	case event.From == tape.Stderr:
		kept := c.outcome.Stderr
		c.outcome.Stderr = append(slices.Clip(kept[max(0, len(kept)-stderrLinesKept+1):]), string(event.Data[:min(len(event.Data), 2000)]))
	}
	for _, part := range c.observe(event) {
		if part.Role == tape.Request && event.From == tape.Server && !c.closing {
			c.answerServer(part.Call)
		}
	}
}

func (c *client) observe(event transport.Event) []tape.Part {
	if c.OnEvent != nil {
		c.OnEvent(event)
	}
	return slices.Clone(c.pairer.Add(event.Line(&c.session, time.Now())))
}

func (c *client) send(msg []byte) (parts []tape.Part) {
	c.conn.Send(msg, func(info *tape.HTTP) { parts = c.observe(transport.Event{From: tape.Client, Data: msg, HTTP: info}) })

	return parts
}

func (c *client) newResult(recorded, live *tape.Call) *Result {
	result := &Result{Recorded: recorded, Live: live, Table: c.Comparer.Table}
	c.outcome.Results = append(c.outcome.Results, result)
	if recorded != nil {
		c.results[recorded] = result
	}
	return result
}
