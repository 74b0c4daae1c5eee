package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/learn"
	"github.com/mcptape/mcptape/tape"
)

const (
	// runGap is enough for a clock that counts whole seconds to move.
	runGap = 1100 * time.Millisecond
	// maxRounds bounds a chain of minted values, each of which shows only once the one before is carried.
	maxRounds = 6
)

// zones are 26 hours apart, so that even the local date differs.
var zones = [2]string{"TZ=Etc/GMT+12", "TZ=Etc/GMT-14"}

// learn runs the session twice and adds rules for what varies. Carrying a value
// changes what later calls do, so a round that finds one is followed by another.
func (c *Checker) learn(ctx context.Context, recorded *input.Session, options drive.Options) (*Session, error) {
	session := *recorded
	session.Rules = slices.Clone(session.Rules)
	var learned []tape.Rule
	isLearned := map[tape.Rule]bool{}
	addRules := func(rules []tape.Rule) {
		learned = append(learned, rules...)
		for _, rule := range rules {
			isLearned[rule] = true
			session.Rules = append(session.Rules, &tape.Line{Rule: &rule})
		}
	}
	for round := 1; ; round++ {
		found, last, err := c.learnRound(ctx, &session, options)
		if err != nil {
			return nil, err
		}
		newCarries := slices.DeleteFunc(found.Carries, func(rule tape.Rule) bool { return isLearned[rule] })
		if len(newCarries) > 0 && round < maxRounds {
			addRules(newCarries)
			continue
		}
		addRules(found.Rules)
		s, err := c.judge(&session, last)
		if err != nil {
			return nil, err
		}
		s.noteLearned(learned, found.State)
		if setback := c.setbackOf(last); setback != nil {
			s.Hints = append(s.Hints, setback.why+"; nothing was learned from there on")
		}
		return s, nil
	}
}

// learnRound plays a session twice. It returns what varied, and the run to report:
// the second, unless only the first had a setback.
func (c *Checker) learnRound(ctx context.Context, session *input.Session, options drive.Options) (learn.Result, *run, error) {
	comparer, err := c.Player.Comparer(session)
	if err != nil {
		return learn.Result{}, nil, err
	}
	var runs [2]*run
	for i, zone := range zones {
		if i > 0 {
			time.Sleep(runGap)
		}
		options.Env = []string{zone}
		runs[i], err = c.play(ctx, session, session.Calls, c.secretsOf(session), options)
		if err != nil {
			return learn.Result{}, nil, err
		}
	}
	samples := samplesOf(runs[0].Results, c.trustedResults(runs[0]), c.trustedResults(runs[1]))
	found, err := learn.From(samples, comparer.Rules, runs[1].hider.Text)
	if c.setbackOf(runs[0]) != nil && c.setbackOf(runs[1]) == nil {
		return found, runs[0], err
	}
	return found, runs[1], err
}

// noteLearned adds the learned rules to a report, and names the calls that showed state.
func (s *Session) noteLearned(rules []tape.Rule, state []string) {
	s.Learned = rules
	for _, v := range s.Calls {
		if v.Outcome == Failed && len(v.changes) > 0 {
			v.Hints = slices.DeleteFunc(v.Hints, func(hint string) bool { return strings.Contains(hint, "--learn") })
		}
	}
	if len(state) > 0 {
		const hint = "the status or shape of %s differs from run to run, which is never learned; " +
			"if that is state, reset it with --setup CMD"
		s.Hints = append(s.Hints, fmt.Sprintf(hint, s.run.hider.Text(strings.Join(state, ", "))))
	}
}

// trustedResults returns the results that can be learned from, by their recorded call.
func (c *Checker) trustedResults(r *run) map[*tape.Call]*drive.Result {
	results := r.Results
	if setback := c.setbackOf(r); setback != nil {
		results = results[:setback.index]
	}
	trusted := map[*tape.Call]*drive.Result{}
	for _, result := range results {
		if result.Problem == "" && isCompared(result.Recorded) {
			trusted[result.Recorded] = result
		}
	}
	return trusted
}

// samplesOf pairs each recorded call of a run with its two live ones, put back in the recording's terms.
func samplesOf(all []*drive.Result, inFirstRun, inSecondRun map[*tape.Call]*drive.Result) []learn.Sample {
	var samples []learn.Sample
	for _, result := range all {
		if result.Recorded == nil {
			continue
		}
		sample := learn.Sample{Recorded: result.Recorded}
		first, second := inFirstRun[result.Recorded], inSecondRun[result.Recorded]
		if first != nil && second != nil {
			sample.Live = [2]*tape.Call{inRecordedTerms(first), inRecordedTerms(second)}
			sample.Moved = first.Table
		}
		samples = append(samples, sample)
	}
	return samples
}

func inRecordedTerms(result *drive.Result) *tape.Call {
	back := compare.Comparer{Table: result.Table.Inverse()}
	return back.Translate(result.Live)
}
