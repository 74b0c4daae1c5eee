package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/learn"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// An Outcome is what a check says of one call.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
	Updated Outcome = "updated"
)

// A Verdict is the outcome for one call, with its secrets hidden.
type Verdict struct {
	// Call is its number on the tape, or 0 for a request of the server's that the tape lacks.
	Call    int       `json:"call"`
	From    tape.Side `json:"from"`
	Label   string    `json:"label"`
	Outcome Outcome   `json:"outcome"`
	// Reason says why a call has no answer to compare.
	Reason   string           `json:"reason,omitempty"`
	Latency  *float64         `json:"latency_ms"`
	Recorded *float64         `json:"recorded_latency_ms"`
	Details  []compare.Detail `json:"details,omitempty"`
	// Follows is the number of an earlier call whose failure explains this one's.
	Follows int      `json:"follows,omitempty"`
	Hints   []string `json:"hints,omitempty"`

	result  *drive.Result
	changes []compare.Change
}

// A Session is the check of one session of a tape.
type Session struct {
	Tape    string      `json:"tape"`
	ID      string      `json:"session"`
	Calls   []*Verdict  `json:"calls"`
	Learned []tape.Rule `json:"learned,omitempty"`
	// Stderr is the end of it, if the server died.
	Stderr []string `json:"stderr,omitempty"`
	Hints  []string `json:"hints,omitempty"`

	tape     *input.Tape
	recorded *input.Session
	run      *run
	edits    []edit
}

func (c *Checker) judge(t *input.Tape, recorded *input.Session, r *run) (*Session, error) {
	s := &Session{Tape: t.Name, ID: recorded.ID, Calls: []*Verdict{}, tape: t, recorded: recorded, run: r}
	for _, result := range r.Results {
		v, err := c.verdictOn(result, r)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		if v.Outcome == Failed {
			s.explain(v)
		}
		s.Calls = append(s.Calls, v)
	}
	if !r.Died {
		return s, nil
	}
	for _, line := range r.Stderr {
		s.Stderr = append(s.Stderr, r.hider.Text(line))
	}
	if crashed := r.End != (tape.End{}); crashed && !slices.ContainsFunc(r.Results, func(result *drive.Result) bool { return result.Problem == drive.Died }) {
		s.Calls = append(s.Calls, &Verdict{From: tape.Server, Label: "exit", Outcome: Failed, Reason: "the server " + r.End.Describe(), result: &drive.Result{}})
	}
	return s, nil
}

func (c *Checker) verdictOn(result *drive.Result, r *run) (v *Verdict, err error) {
	call := cmp.Or(result.Recorded, result.Live)
	v = &Verdict{From: call.From, Label: r.hider.Text(call.Label), Outcome: Failed, result: result}
	if recorded := result.Recorded; recorded != nil {
		v.Call, v.Recorded = recorded.N, term.LatencyOf(recorded.Latency, recorded.Timed)
	}
	if live := result.Live; live != nil && result.Problem == "" {
		v.Latency = term.LatencyOf(live.Latency, live.Timed)
	}
	switch {
	case result.Problem == drive.NotAsked && call.Parent == 0:
		v.Outcome, v.Reason = Skipped, "the server did not make this request, which belongs to no call on the tape"
	case result.Problem != "":
		v.Reason = c.reasonFor(result.Problem, r.Outcome)
	case !isCompared(call):
		v.Outcome, v.Reason = Skipped, fmt.Sprintf("sent, not compared: %s on the tape", call.Status)
	default:
		comparer := r.comparer
		comparer.Table = result.Table
		v.changes, err = comparer.FromServer(call, result.Live)
		if v.Details = compare.Details(v.changes, r.hider.Text); c.Settings.Allows(v.changes) {
			v.Outcome = Passed
		}
	}
	return v, err
}

func (c *Checker) reasonFor(problem drive.Problem, outcome *drive.Outcome) string {
	switch {
	case problem == drive.TimedOut:
		return fmt.Sprintf("timed out after %s", c.Timeout)
	case problem == drive.Died && outcome.Broken != nil:
		return outcome.Broken.Error()
	case problem == drive.Died:
		return "the server " + outcome.End.Describe()
	case problem == drive.NotSent:
		return "not run, since the server was gone or hung"
	case problem == drive.NotAsked:
		return "the server did not make this request"
	}
	return "the server made a request that is not on the tape"
}

// explain adds the likely cause and cure to a failure.
func (s *Session) explain(v *Verdict) {
	for _, label := range v.result.Unfilled {
		v.Hints = append(v.Hints, fmt.Sprintf("it was sent the placeholder %s; --fill %s=ENVVAR sends the real value", subst.Placeholder(label), label))
	}
	for _, earlier := range s.Calls {
		if earlier.Outcome != Failed {
			continue
		}
		if v.result.Problem == drive.NotSent && (earlier.result.Problem == drive.Died || earlier.result.Problem == drive.TimedOut) {
			v.Follows = earlier.Call
			return
		}
		if stale := staleValue(earlier, v); stale != "" {
			v.Follows = earlier.Call
			v.Hints = append(v.Hints, fmt.Sprintf("this follows from call %d, which no longer gives the %.60q that was sent here; --learn carries such values", earlier.Call, s.run.hider.Text(stale)))
			return
		}
	}
	if len(v.changes) > 0 && !mcp.IsHandshake(v.Label) && !slices.ContainsFunc(v.changes, func(change compare.Change) bool { return !learn.LooksVolatile(change) }) {
		rule := fmt.Sprintf("select(.label == %s) | %s", rawjson.Quote(v.Label), v.changes[0].Path)
		v.Hints = append(v.Hints, fmt.Sprintf("if this time or id is meant to vary, --learn adds a narrow rule; or --ignore '%s'", strings.ReplaceAll(rule, "'", `'\''`)))
	}
}

// staleValue returns a value that later was sent because earlier had given it, and that earlier no longer gives.
func staleValue(earlier, later *Verdict) string {
	recorded := later.result.Recorded
	for _, change := range earlier.changes {
		for _, value := range learn.ChangedValues(change) {
			if recorded != nil && learn.Sends(recorded, value, change.Path.LastKey(), earlier.result.Recorded) {
				return value
			}
		}
	}
	return ""
}
