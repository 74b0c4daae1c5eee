package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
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
	// Call is its number on the tape, or 0 for a notification, or a request of the server's that the tape lacks.
	Call    int       `json:"call"`
	From    tape.Side `json:"from"`
	Label   string    `json:"label"`
	Outcome Outcome   `json:"outcome"`
	// Arguments are the recorded ones, if there is anything to say of the call.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Reason says why a call has no answer to compare.
	Reason   string           `json:"reason,omitempty"`
	Latency  *float64         `json:"latency_ms"`
	Recorded *float64         `json:"recorded_latency_ms"`
	Details  []compare.Detail `json:"details,omitempty"`
	// Follows is the number of an earlier call whose failure explains this one's.
	Follows int      `json:"follows,omitempty"`
	Hints   []string `json:"hints,omitempty"`
	// BecameError means that an update put an error in the place of a success.
	BecameError bool `json:"became_error,omitempty"`

	result  *drive.Result
	changes []compare.Change
	// acceptable is a live call that changed, with the recorded ids, times and order wherever a rule holds.
	acceptable *tape.Call
	// staleValue is what it was sent that the call which it follows did not return.
	staleValue string
	// waited is how long a call without an answer took.
	waited time.Duration
	// wording is the Reason of a protocol error without its place, times and ids, which differ between tapes.
	wording string
	// group has the calls that went wrong in the same way, or is nil if there is nothing to say of this one.
	group *group
}

// A Session is the check of one session of a tape.
type Session struct {
	Tape    string      `json:"tape"`
	ID      string      `json:"session"`
	Calls   []*Verdict  `json:"calls"`
	Learned []tape.Rule `json:"learned,omitempty"`
	// Runs is how many runs the rules were learned from.
	Runs int `json:"runs,omitempty"`
	// Stderr is the end of it, if the server died or a call failed.
	Stderr []string `json:"stderr,omitempty"`
	Hints  []string `json:"hints,omitempty"`

	tape     *input.Tape
	recorded *input.Session
	run      *run
	// updated has the line that takes the place of each one with an accepted answer.
	updated map[*tape.Line]*tape.Line
	// newRules take the place of outdatedRules.
	newRules      []tape.Rule
	outdatedRules []*tape.Line
}

// judge compares each live call of a run with its recording, under the session's rules.
func (c *Checker) judge(session *input.Session, r *run) (*Session, error) {
	comparer, err := c.Player.Comparer(session)
	if err != nil {
		return nil, err
	}
	comparer.Hide = r.hider.Text
	comparer.Varying.Clock = r.Clock
	s := &Session{Tape: session.File, ID: session.ID, Calls: []*Verdict{}, run: r}
	explainer := &explainer{hide: r.hider.Text, isKnown: map[staleValue]bool{}}
	for _, result := range r.Results {
		v, err := c.verdictOn(result, r, &comparer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", session.File, err)
		}
		if v.Outcome == Failed {
			for _, note := range result.Notes {
				v.addHint("%s", r.hider.Text(note))
			}
			explainer.explain(v)
		}
		s.Calls = append(s.Calls, v)
	}
	if r.MoreUnexpected > 0 {
		const reason = "the server made %d more requests that are not on the tape; only the first %d are listed"
		s.addFailure("more requests", fmt.Sprintf(reason, r.MoreUnexpected, drive.MaxUnexpected))
	}
	s.addProtocolErrors(session)
	if r.Died {
		s.noteDeath()
	}
	return s, nil
}

// exitLabel is the label of the failure that noteDeath adds.
const exitLabel = "exit"

// noteDeath adds a failure for a crash that no call has failed by.
func (s *Session) noteDeath() {
	killedACall := slices.ContainsFunc(s.run.Results, func(result *drive.Result) bool { return result.Problem == drive.Died })
	if s.run.Crashed() && !killedACall {
		s.addFailure(exitLabel, "the server "+s.run.End.Describe())
	}
}

// addFailure adds a failure of the server's that is not one call's.
func (s *Session) addFailure(label, reason string) *Verdict {
	v := &Verdict{From: tape.Server, Label: label, Outcome: Failed, Reason: reason, result: &drive.Result{}}
	s.Calls = append(s.Calls, v)
	return v
}

func (c *Checker) verdictOn(result *drive.Result, r *run, comparer *compare.Comparer) (*Verdict, error) {
	call := cmp.Or(result.Recorded, result.Live)
	v := &Verdict{From: call.From, Label: r.hider.Text(call.Label), Outcome: Failed, result: result}
	if recorded := result.Recorded; recorded != nil {
		v.Call = recorded.N
		v.Recorded = term.LatencyOf(recorded.Latency, recorded.Timed)
	}
	if live := result.Live; live != nil && result.Problem == "" {
		v.Latency = term.LatencyOf(live.Latency, live.Timed)
	}
	v.waited = c.waitedFor(result, r)
	switch {
	case result.Problem == drive.NotAsked && call.Parent == 0:
		v.Outcome = Skipped
		v.Reason = "the server did not make this request, which belongs to no call on the tape"
	case result.Problem != "":
		v.Reason = c.Player.Explain(result.Problem, r.Outcome)
	case !isCompared(call):
		v.Outcome = Skipped
		v.Reason = fmt.Sprintf("sent, not compared: %s on the tape", call.Status)
	default:
		comparer.Table = result.Table
		comparer.OnRoughAlignment = sync.OnceFunc(func() { v.addHint("%s", compare.RoughAlignment) })
		changes, err := comparer.FromServer(call, result.Live)
		if err != nil {
			return nil, err
		}
		v.changes = changes
		comparer.Match(call, result.Live)
		if len(changes) > 0 {
			v.acceptable = comparer.WithOldValues(call, result.Live)
		}
		v.Details = compare.Details(changes, r.hider.Text)
		if c.Player.Settings.Allows(changes) {
			v.Outcome = Passed
		}
	}
	return v, nil
}

// waitedFor returns how long a call ran before it timed out or the server died, and 0 for any other.
func (c *Checker) waitedFor(result *drive.Result, r *run) time.Duration {
	switch {
	case result.Problem == drive.TimedOut:
		return c.Player.Timeout
	case result.Problem == drive.Died && result.Live != nil:
		return max(0, r.GoneAt.Sub(result.Live.Time))
	}
	return 0
}

// addEvidence adds what helps to find a cause, once the outcomes are final: arguments, and the server's last words.
func (s *Session) addEvidence() {
	for _, v := range s.Calls {
		call := cmp.Or(v.result.Recorded, v.result.Live)
		if call == nil || !v.isNotable() {
			continue
		}
		if arguments := mcp.Gist(call.Method, s.run.hider.Params(call)); arguments != "" {
			v.Arguments = rawjson.Compact([]byte(arguments))
		}
	}
	if s.run.Died || s.hasFailed() {
		s.Stderr = s.hideLines(s.run.Stderr)
	}
}

// hideLines hides the lines as one text, since a private key has many.
func (s *Session) hideLines(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return strings.Split(s.run.hider.Text(strings.Join(lines, "\n")), "\n")
}

func (s *Session) hasFailed() bool {
	return slices.ContainsFunc(s.Calls, func(v *Verdict) bool { return v.Outcome == Failed })
}

// isNotable reports whether a call failed, changed or has a hint.
func (v *Verdict) isNotable() bool {
	return v.Outcome == Failed || len(v.Details) > 0 || len(v.Hints) > 0
}
