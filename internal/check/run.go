// Package check holds a live server to a tape: it repeats the calls, compares
// the answers, and can learn what varies, accept what changed, or shrink a failure.
package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// A Checker says how sessions are run and judged.
type Checker struct {
	Target   drive.Target
	Settings compare.Settings
	Timeout  time.Duration
	// Fill has the real value for each placeholder's label.
	Fill    map[string]string
	Redact  redact.Options
	Version string
	Warnf   func(format string, args ...any)
	// OnCall, if set, is told of each call as it is sent.
	OnCall func(label string)

	warned sync.Map
}

// A run is one session played to one fresh server.
type run struct {
	*drive.Outcome
	comparer compare.Comparer
	hider    *compare.Hider
}

// Options returns how to drive a recorded session, whose rules stand in file.
func (c *Checker) Options(session *input.Session, file string) (drive.Options, error) {
	settings := c.Settings
	settings.Command = c.Target.Command
	comparer, err := settings.For(session.Session, session.Rules, file, fsutil.Cwd())
	options := drive.Options{Timeout: c.Timeout, Comparer: comparer, Version: c.Version, MirrorsParams: c.Target.Remote != nil, OnSend: c.onSend}
	for label, value := range c.Fill {
		options.Fill.AddText(subst.Placeholder(label), value)
	}
	return options, err
}

func (c *Checker) onSend(result *drive.Result) {
	for _, label := range result.Unfilled {
		if _, again := c.warned.LoadOrStore(label, true); !again {
			c.Warnf("%s: sending the placeholder %s; --fill %s=ENVVAR sends the real value", result.Recorded.Label, subst.Placeholder(label), label)
		}
	}
	if c.OnCall != nil {
		c.OnCall(result.Recorded.Label)
	}
}

// play runs calls of a session on a fresh server. Adjust may change how.
func (c *Checker) play(ctx context.Context, t *input.Tape, session *input.Session, calls []*tape.Call, adjust func(*drive.Options), env ...string) (*run, error) {
	options, err := c.Options(session, t.Name)
	if err != nil {
		return nil, err
	}
	secrets := c.Redact
	secrets.Keys = slices.Concat(secrets.Keys, compare.HiddenKeys(session.Parts))
	r := &run{hider: compare.NewHider(secrets)}
	options.OnEvent = func(event transport.Event) { r.hider.See(event.Line(nil, time.Time{})) }
	if adjust != nil {
		adjust(&options)
	}
	conn, err := c.Target.Connect(env...)
	if err != nil {
		return nil, err
	}
	r.Outcome, err = drive.Run(ctx, conn, drive.NewPlan(session, calls), options)
	for _, result := range r.Results {
		if result.Recorded != nil && result.Live != nil {
			r.hider.SeeBehindPlaceholders(result.Recorded.Result, result.Live.Result)
		}
	}
	if start, ok := errors.AsType[*drive.StartError](err); ok {
		err = errors.New(r.hider.Text(start.Error()))
	}
	r.comparer, r.comparer.Hide = options.Comparer, r.hider.Text
	return r, err
}

// isCompared is false for a call whose recording has no answer to hold the server to.
func isCompared(recorded *tape.Call) bool {
	if recorded.From == tape.Server {
		return true
	}
	return recorded.Status.IsAnswered() && !mcp.IsPendingPoll(recorded.Method, recorded.Result)
}

// Sessions returns the sessions of t that can be checked, or why there are none.
func (c *Checker) Sessions(t *input.Tape) ([]*input.Session, error) {
	var sessions []*input.Session
	for _, session := range t.Working() {
		if _, err := c.Options(session, t.Name); err != nil {
			return nil, err
		}
		for _, call := range session.Calls {
			if line := input.Omitted(call); line != nil {
				return nil, input.OmittedError(t.Name, line)
			}
		}
		if slices.ContainsFunc(session.Calls, func(call *tape.Call) bool { return call.Request.Line != nil }) {
			sessions = append(sessions, session)
		}
	}
	if len(sessions) == 0 {
		return nil, nothingToCheck(t)
	}
	return sessions, nil
}

func nothingToCheck(t *input.Tape) error {
	return &tape.Error{File: t.Name, Err: errors.New("nothing to check: it has no call with both its request and its answer, or none is selected")}
}
