package check

import (
	"context"
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// ShrinkOptions say what to shrink a tape to.
type ShrinkOptions struct {
	// Until, if set, is the failure to keep: true of a live call. Otherwise it is a crash or a timeout.
	Until   *filter.Expr
	MaxRuns int
	// OnRun is told before each run how many there have been, and how many calls are left.
	OnRun func(runs, calls int)
}

// A Shrunk is the smallest set of calls that was found to fail.
type Shrunk struct {
	Session *input.Session
	Calls   []*tape.Call
	// Failure describes it, or is "" if the whole tape does not fail.
	Failure      string
	Before, Runs int
	// Minimal means that no single call can be left out.
	Minimal bool
}

// A failure is equal to another if the server failed in the same way.
type failure struct {
	kind, label string
}

func (f failure) String() string {
	if f.label == "" {
		return f.kind
	}
	return f.kind + " at " + f.label
}

type shrinker struct {
	ctx     context.Context
	checker *Checker
	options ShrinkOptions
	best    Shrunk
	secrets redact.Options // those of best.Session

	warnedOfFlood bool
}

// Shrink finds the first session of t that fails, and leaves out calls for as long as it still does.
func (c *Checker) Shrink(ctx context.Context, t *input.Tape, options ShrinkOptions) (Shrunk, error) {
	sessions, err := c.Player.Sessions(t)
	if err != nil {
		return Shrunk{}, err
	}
	s := &shrinker{ctx: ctx, checker: c, options: options}
	for _, session := range sessions {
		s.best.Session = session
		s.secrets = c.secretsOf(session)
		s.best.Calls = slices.DeleteFunc(slices.Clone(session.Calls), func(call *tape.Call) bool {
			return call.From != tape.Client || call.Request.Line == nil || mcp.IsHandshake(call.Method)
		})
		s.best.Before = len(s.best.Calls)
		wanted, sent, err := s.try(s.best.Calls)
		if err != nil {
			return s.best, err
		}
		if wanted != (failure{}) {
			s.best.Calls = sent
			s.best.Failure = wanted.String()
			err := s.minimize(wanted)
			return s.best, err
		}
	}
	return s.best, nil
}

// minimize is delta debugging: it tries to do without ever smaller runs of calls.
func (s *shrinker) minimize(wanted failure) error {
	best := &s.best
	for size := (len(best.Calls) + 1) / 2; size > 0; size = (size + 1) / 2 {
		shrank := false
		for start := 0; start < len(best.Calls); {
			if best.Runs >= s.options.MaxRuns {
				return nil
			}
			rest := slices.Delete(slices.Clone(best.Calls), start, min(len(best.Calls), start+size))
			got, sent, err := s.try(rest)
			if err != nil {
				return err
			}
			if got == wanted {
				best.Calls = sent
				shrank = true
			} else {
				start += size
			}
		}
		if size == 1 && !shrank {
			break
		}
	}
	best.Minimal = true
	return nil
}

// try returns how calls fail, if they do, and those of them that were sent by then.
func (s *shrinker) try(calls []*tape.Call) (_ failure, sent []*tape.Call, err error) {
	s.options.OnRun(s.best.Runs, len(s.best.Calls))
	s.best.Runs++
	r, err := s.checker.play(s.ctx, s.best.Session, calls, s.secrets, drive.Options{AwaitAll: true, SeeksHang: true})
	if err != nil {
		return failure{}, nil, err
	}
	if r.MoreUnexpected > 0 && s.options.Until != nil && !s.warnedOfFlood {
		s.warnedOfFlood = true
		const warning = "--until sees only the first %d requests of the server's that are not on the tape"
		s.checker.Player.Warnf(warning, drive.MaxUnexpected)
	}
	found, failing, err := s.failureIn(r)

	// What was sent before the failing call was answered may have had a part in it.
	sentInTime := func(live *tape.Call) bool {
		return failing == nil || failing.Answer.Line == nil || live.Time.Before(failing.Answer.Line.Time)
	}
	wasSent := map[*tape.Call]bool{}
	for _, result := range r.Results {
		if result.Live != nil && sentInTime(result.Live) {
			wasSent[result.Recorded] = true
			for _, page := range result.Pages {
				wasSent[page] = true
			}
		}
	}
	return found, slices.DeleteFunc(slices.Clone(calls), func(call *tape.Call) bool { return !wasSent[call] }), err
}

// failureIn returns how a run failed, if it did, and the live call that failed, if it was one.
func (s *shrinker) failureIn(r *run) (_ failure, failing *tape.Call, err error) {
	until := s.options.Until
	for _, result := range r.Results {
		live := result.Live
		switch {
		case live == nil:
		case until != nil:
			if matches, err := until.Match(live); matches || err != nil {
				return failure{kind: until.String() + " is true"}, live, err
			}
		case result.Problem == drive.TimedOut:
			return failure{"a timeout", result.Recorded.Label}, live, nil
		case result.Problem == drive.Died && r.Broken != nil:
			return failure{"a broken connection", result.Recorded.Label}, live, nil
		}
	}
	// A crash need not wait for a call, so it is told by its exit alone.
	if until == nil && r.Died && r.Broken == nil {
		return failure{kind: "the server " + r.End.Describe()}, nil, nil
	}
	return failure{}, nil, nil
}

// Write writes the shrunk tape: its calls, with the session's header, rules and handshake.
func (s Shrunk) Write(t *input.Tape, write func(*tape.Line) error) error {
	kept := map[*tape.Line]map[string]bool{}
	for _, call := range s.Calls {
		if kept[call.Request.Line] == nil {
			kept[call.Request.Line] = map[string]bool{}
		}
		kept[call.Request.Line][string(call.ID)] = true
	}
	lines := slices.DeleteFunc(slices.Clone(t.Lines), func(line *tape.Line) bool { return line.Session != s.Session.Session })
	cut := &input.Excerpt{Write: write}
	if len(s.Calls) > 0 {
		cut.StderrFrom = s.Calls[len(s.Calls)-1].Request.Line.Number // what the server said as it failed
	}
	isKept := func(call *tape.Call) bool { return kept[call.Request.Line][string(call.ID)] }
	return input.Replay(lines, cut.Of(isKept))
}
