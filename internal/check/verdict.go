package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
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
	// staleValue is what it was sent that the call which it follows did not return.
	staleValue string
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
	// updated has the line that takes the place of each one with an accepted answer.
	updated map[*tape.Line]*tape.Line
}

// judge compares each live call of a run with its recording, under the session's rules.
func (c *Checker) judge(session *input.Session, r *run) (*Session, error) {
	comparer, err := c.Player.Comparer(session)
	if err != nil {
		return nil, err
	}
	comparer.Hide = r.hider.Text
	s := &Session{Tape: session.File, ID: session.ID, Calls: []*Verdict{}, run: r}
	explainer := &explainer{hide: r.hider.Text, isKnown: map[staleValue]bool{}}
	for _, result := range r.Results {
		v, err := c.verdictOn(result, r, comparer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", session.File, err)
		}
		if v.Outcome == Failed {
			explainer.explain(v)
		}
		s.Calls = append(s.Calls, v)
	}
	if r.MoreUnexpected > 0 {
		const reason = "the server made %d more requests that are not on the tape; only the first %d are listed"
		s.addFailure("more requests", fmt.Sprintf(reason, r.MoreUnexpected, drive.MaxUnexpected))
	}
	if r.Died {
		s.noteDeath()
	}
	return s, nil
}

// noteDeath adds the server's last words, and a failure for a crash that no call has failed by.
func (s *Session) noteDeath() {
	for _, line := range s.run.Stderr {
		s.Stderr = append(s.Stderr, s.run.hider.Text(line))
	}
	killedACall := slices.ContainsFunc(s.run.Results, func(result *drive.Result) bool { return result.Problem == drive.Died })
	if s.run.Crashed() && !killedACall {
		s.addFailure("exit", "the server "+s.run.End.Describe())
	}
}

// addFailure adds a failure of the server's that is not one call's.
func (s *Session) addFailure(label, reason string) {
	v := &Verdict{From: tape.Server, Label: label, Outcome: Failed, Reason: reason, result: &drive.Result{}}
	s.Calls = append(s.Calls, v)
}

func (c *Checker) verdictOn(result *drive.Result, r *run, comparer compare.Comparer) (*Verdict, error) {
	call := cmp.Or(result.Recorded, result.Live)
	v := &Verdict{From: call.From, Label: r.hider.Text(call.Label), Outcome: Failed, result: result}
	if recorded := result.Recorded; recorded != nil {
		v.Call = recorded.N
		v.Recorded = term.LatencyOf(recorded.Latency, recorded.Timed)
	}
	if live := result.Live; live != nil && result.Problem == "" {
		v.Latency = term.LatencyOf(live.Latency, live.Timed)
	}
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
		v.Details = compare.Details(changes, r.hider.Text)
		if c.Player.Settings.Allows(changes) {
			v.Outcome = Passed
		}
	}
	return v, nil
}
