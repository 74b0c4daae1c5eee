package drive

import (
	"context"
	"errors"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// A SessionOpener starts a session on a new tape, and returns the function that writes its lines.
type SessionOpener func() (write func(*tape.Line))

// Record plays a script and writes its traffic to a new tape. It reports whether every call was answered.
func (p *Player) Record(ctx context.Context, script *Script, open SessionOpener) (complete bool, err error) {
	if script.skipped != nil {
		p.Warnf("%v", script.skipped)
	}
	if script.tape == nil {
		unrecorded := &input.Session{Session: &tape.Session{}}
		complete, err := p.recordSession(ctx, unrecorded, &plan{script: script.steps}, open)
		if complete && script.hasUnsent() {
			p.Warnf("the server ended before the script did")
			return false, nil
		}
		return complete, err
	}
	if len(script.tape.Lines) == 0 {
		return false, &tape.Error{File: script.tape.Name, Err: errors.New("the script has no requests")}
	}
	sessions, err := p.sessionsOf(script)
	if err != nil {
		return false, err
	}
	complete = true
	for i, session := range sessions {
		plan := newPlan(session, session.Calls)
		if i == len(sessions)-1 {
			plan.steps = append(plan.steps, script.appended...)
		}
		answered, err := p.recordSession(ctx, session, plan, open)
		if err != nil {
			return false, err
		}
		complete = complete && answered
	}
	return complete, nil
}

// sessionsOf returns the sessions to play. Requests that follow nothing but a header or rules make a session of those.
func (p *Player) sessionsOf(script *Script) ([]*input.Session, error) {
	if all := script.tape.Sessions; len(script.appended) > 0 && len(script.tape.Working()) == 0 {
		return all[len(all)-1:], nil
	}
	return p.Sessions(script.tape)
}

func (p *Player) recordSession(ctx context.Context, from *input.Session, plan *plan, open SessionOpener) (bool, error) {
	// The session is opened only once the server has started, so that a wrong command leaves no header behind.
	var write func(*tape.Line)
	options := Options{AwaitAll: true, Hide: p.Hide, OnLine: func(line *tape.Line) { write(line) }}
	r, err := p.start(ctx, from, plan, options)
	if err != nil {
		return false, err
	}
	write = open()
	for _, line := range from.Rules {
		write(&tape.Line{Time: time.Now(), Rule: line.Rule})
	}
	outcome, err := r.play()
	if err != nil {
		return false, err
	}
	return p.warnIfIncomplete(outcome), nil
}

func (p *Player) warnIfIncomplete(outcome *Outcome) (complete bool) {
	complete = true
	for _, result := range outcome.Results {
		// A call that was not sent needs a word only if no earlier one has said why.
		isFirstUnsent := result.Problem == NotSent && complete
		if result.Problem == TimedOut || result.Problem == Died || isFirstUnsent {
			p.Warnf("%s: %s", result.Recorded.Label, p.Explain(result.Problem, outcome))
			for _, note := range result.Notes {
				p.Warnf("%s: %s", result.Recorded.Label, note)
			}
			complete = false
		}
		if result.Problem.IsCut() {
			complete = false // the run has said why
		}
	}
	if complete && outcome.Crashed() {
		p.Warnf("the server %s", outcome.End.Describe())
		complete = false
	}
	return complete
}
