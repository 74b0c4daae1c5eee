package check

import (
	"context"
	"errors"
	"time"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/tape"
)

// Record plays a script to the server and records it, each session on a fresh
// one. It reports whether every call that it waited for was answered.
func (c *Checker) Record(ctx context.Context, script *drive.Script, rec *record.Recorder, header tape.Header) (complete bool, err error) {
	if script.Tape == nil {
		return c.recordSession(ctx, &input.Session{Session: &tape.Session{}}, "", script.Plan, rec, header)
	}
	if len(script.Tape.Lines) == 0 {
		return false, &tape.Error{File: script.Tape.Name, Err: errors.New("the script has no requests")}
	}
	sessions, err := c.Sessions(script.Tape)
	complete = true
	for _, session := range sessions {
		answered, err := c.recordSession(ctx, session, script.Tape.Name, drive.NewPlan(session, session.Calls), rec, header)
		if complete = complete && answered; err != nil {
			return false, err
		}
	}
	return complete, err
}

func (c *Checker) recordSession(ctx context.Context, from *input.Session, file string, plan *drive.Plan, rec *record.Recorder, header tape.Header) (complete bool, err error) {
	options, err := c.Options(from, file)
	if err != nil {
		return false, err
	}
	conn, err := c.Target.Connect()
	if err != nil {
		return false, err
	}
	session := rec.Open(header)
	for _, line := range from.Rules {
		session.Copy(&tape.Line{Time: time.Now(), Rule: line.Rule})
	}
	options.OnEvent, options.AwaitAll = session.Record, true
	outcome, err := drive.Run(ctx, conn, plan, options)
	if start, ok := errors.AsType[*drive.StartError](err); ok {
		start.Stderr = nil // it has been passed on already
	}
	complete = true
	for _, result := range outcome.Results {
		if err == nil && (result.Problem == drive.TimedOut || result.Problem == drive.Died) {
			c.Warnf("%s: %s", result.Recorded.Label, c.reasonFor(result.Problem, outcome))
			complete = false
		}
	}
	if err == nil && complete && outcome.Died && outcome.End != (tape.End{}) {
		c.Warnf("the server %s", outcome.End.Describe())
		complete = false
	}
	return complete, err
}
