package check

import (
	"context"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// Shrinking says what to shrink a tape to.
type Shrinking struct {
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

type shrinker struct {
	*Checker
	Shrinking
	Shrunk
	ctx  context.Context
	tape *input.Tape
}

// Shrink finds the first session of t that fails, and leaves out calls for as long as it still does.
func (c *Checker) Shrink(ctx context.Context, t *input.Tape, how Shrinking) (Shrunk, error) {
	sessions, err := c.Sessions(t)
	s := &shrinker{Checker: c, Shrinking: how, ctx: ctx, tape: t}
	for _, s.Session = range sessions {
		s.Calls = slices.DeleteFunc(slices.Clone(s.Session.Calls), func(call *tape.Call) bool {
			return call.From != tape.Client || call.Request.Line == nil || mcp.IsHandshake(call.Method)
		})
		s.Before = len(s.Calls)
		wanted, sent, err := s.try(s.Calls)
		if err != nil {
			return s.Shrunk, err
		}
		if wanted.kind != "" {
			s.Calls, s.Failure = sent, strings.TrimSuffix(wanted.kind+" at "+wanted.label, " at ")
			err = s.minimize(wanted)
			return s.Shrunk, err
		}
	}
	return s.Shrunk, err
}

// minimize is delta debugging: it tries to do without ever smaller runs of calls.
func (s *shrinker) minimize(wanted failure) error {
	for size := (len(s.Calls) + 1) / 2; size > 0; {
		shrank := false
		for start := 0; start < len(s.Calls); {
			if s.Runs >= s.MaxRuns {
				return nil
			}
			rest := slices.Delete(slices.Clone(s.Calls), start, min(len(s.Calls), start+size))
			got, sent, err := s.try(rest)
			if err != nil {
				return err
			}
			if got == wanted {
				s.Calls, shrank = sent, true
			} else {
				start += size
			}
		}
		if size > 1 {
			size = (size + 1) / 2
		} else if !shrank {
			break
		}
	}
	s.Minimal = true
	return nil
}

// try returns how calls fail, if they do, and those of them that were sent by then.
func (s *shrinker) try(calls []*tape.Call) (_ failure, sent []*tape.Call, err error) {
	s.OnRun(s.Runs, len(s.Calls))
	s.Runs++
	r, err := s.play(s.ctx, s.tape, s.Session, calls, func(options *drive.Options) { options.AwaitAll, options.SeeksHang = true, true })
	if err != nil {
		return failure{}, nil, err
	}
	found, last, err := s.failureIn(r)
	wasSent := map[*tape.Call]bool{}
	for _, result := range r.Results {
		// What was sent before the failing call ended may have had a part in it.
		if result.Live != nil && (last == nil || last.Answer.Line == nil || result.Live.Time.Before(last.Answer.Line.Time)) {
			wasSent[result.Recorded] = true
		}
	}
	return found, slices.DeleteFunc(slices.Clone(calls), func(call *tape.Call) bool { return !wasSent[call] }), err
}

func (s *shrinker) failureIn(r *run) (_ failure, at *tape.Call, err error) {
	for _, result := range r.Results {
		switch live := result.Live; {
		case live == nil:
		case s.Until != nil:
			if matches, err := s.Until.Match(live); matches || err != nil {
				return failure{kind: s.Until.String() + " is true"}, live, err
			}
		case result.Problem == drive.TimedOut:
			return failure{"a timeout", result.Recorded.Label}, live, nil
		case result.Problem == drive.Died && r.Broken != nil:
			return failure{"a broken connection", result.Recorded.Label}, live, nil
		}
	}
	// A crash need not wait for a call, so it is told by its exit alone.
	if s.Until == nil && r.Died && r.Broken == nil {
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
	return input.Replay(lines, cut.Of(func(call *tape.Call) bool { return kept[call.Request.Line][string(call.ID)] }))
}
