package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// These are in docs/learn.md.
const (
	// runGap is enough for a clock that counts whole seconds to move.
	runGap = 1100 * time.Millisecond
	// fewestRuns are three for the evidence, and one to prove the rules.
	fewestRuns = 4
	mostRuns   = 24
	// orderBudget is how long runs go on only because a short list may have kept its order by chance.
	orderBudget = 10 * time.Second
)

// A learning is the work of --learn on one session.
type learning struct {
	*Checker
	// session has the user's own rules, and no learned ones.
	session input.Session
	earlier []*tape.Line
	// hasLiveValues means that an update put values on the tape that are younger than their lines.
	hasLiveValues bool

	runs  []*run
	found vary.Result
	// provenBy is how many runs have passed that the rules were not made from.
	provenBy int
}

// learn runs a session until it has rules under which a fresh run passes, or until more runs cannot help.
func (c *Checker) learn(ctx context.Context, recorded *input.Session, options drive.Options, hasLiveValues bool) (*Session, error) {
	l := &learning{Checker: c, session: *recorded, hasLiveValues: hasLiveValues}
	l.session.Rules = slices.DeleteFunc(slices.Clone(recorded.Rules), isLearned)
	l.earlier = learnedRules(recorded)

	var deadline time.Time
	for !l.isDone(deadline) {
		if err := l.runAgain(ctx, options); err != nil {
			return nil, err
		}
		if len(l.runs) <= fewestRuns {
			deadline = time.Now().Add(orderBudget)
		}
	}
	return l.report(ctx, options)
}

func (l *learning) isDone(deadline time.Time) bool {
	switch {
	case len(l.runs) < len(clock.Zones):
		return false
	case len(l.runs) >= mostRuns || l.firstSetback() != nil:
		return true
	case len(l.runs) < fewestRuns || l.provenBy == 0:
		return false
	}
	return !l.found.IsAmbiguous || len(l.found.State) > 0 || time.Now().After(deadline)
}

// firstSetback returns the earliest run that had one, or nil.
func (l *learning) firstSetback() *run {
	for _, r := range l.runs {
		if l.setbackOf(r) != nil {
			return r
		}
	}
	return nil
}

// withRules returns the session with the rules that have been found.
func (l *learning) withRules() *input.Session {
	session := l.session
	session.Rules = slices.Clone(session.Rules)
	for _, rule := range l.found.Rules {
		session.Rules = append(session.Rules, &tape.Line{Rule: &rule})
	}
	return &session
}

func (l *learning) runAgain(ctx context.Context, options drive.Options) error {
	if len(l.runs) < len(clock.Zones) {
		zone := clock.Zones[len(l.runs)]
		options.Env = []string{"TZ=" + zone.Name}
		options.Zone = zone.Location
		options.FollowsIDs = true
	}
	if len(l.runs) == 1 || l.found.NeedsLaterRun {
		time.Sleep(runGap)
	}
	session := l.withRules()
	r, err := l.play(ctx, session, session.Calls, l.secretsOf(session), options)
	if err != nil {
		return err
	}
	l.runs = append(l.runs, r)
	if len(l.runs) == 1 {
		return nil
	}
	if l.provenBy > 0 {
		verdicts, err := l.judge(session, r)
		if err != nil || !verdicts.hasFailed() {
			l.provenBy++
			return err
		}
	}
	return l.infer()
}

// infer makes rules from all runs. If they are the ones that the last run was made under, it has proven them.
func (l *learning) infer() error {
	evidence, err := l.evidence()
	if err != nil {
		return err
	}
	found := vary.Learn(evidence)
	l.provenBy = 0
	if len(l.runs) >= fewestRuns && !found.NeedsLaterRun && slices.Equal(found.Rules, l.found.Rules) {
		l.provenBy = 1
	}
	// The runs so far sent a stale value, so they say nothing of the calls after it.
	getsFurther := found.Carried > l.found.Carried
	found.Carried = max(found.Carried, l.found.Carried)
	l.found = found
	if getsFurther && l.firstSetback() == nil {
		l.runs = nil
	}
	return nil
}

func (l *learning) evidence() (vary.Session, error) {
	comparer, err := l.Player.Comparer(&l.session)
	if err != nil {
		return vary.Session{}, err
	}
	comparer.Table = subst.Table{} // the runs are put in the recording's terms
	comparer.Hide = l.runs[len(l.runs)-1].hider.Text
	s := vary.Session{
		Dir:     input.Cwd(l.session.Session),
		Compare: func(a, b *tape.Call) [][]string { return changedKeys(comparer, a, b) },
	}
	if !l.hasLiveValues {
		s.Clock.Started = l.session.Parts[0].Line.Time
	}
	for _, line := range l.earlier {
		s.Earlier = append(s.Earlier, *line.Rule)
	}
	s.Calls = l.recordedCalls()
	for _, r := range l.runs {
		s.Runs = append(s.Runs, vary.Run{Clock: r.Clock, Live: l.soundCalls(r)})
	}
	return s, nil
}

// recordedCalls returns all calls of the session, with the pages of a list joined as they are in a run.
func (l *learning) recordedCalls() []*tape.Call {
	joined := map[*tape.Call]*tape.Call{}
	for _, result := range l.runs[0].Results {
		for i, page := range result.Pages {
			joined[page] = nil
			if i == 0 {
				joined[page] = result.Recorded
			}
		}
	}
	var calls []*tape.Call
	for _, call := range requestsOf(&l.session) {
		whole, isPage := joined[call]
		if !isPage || whole != nil {
			calls = append(calls, cmp.Or(whole, call))
		}
	}
	return calls
}

// changedKeys returns the keys that lead to each change. A rule that fails is reported when the run is judged.
func changedKeys(comparer compare.Comparer, a, b *tape.Call) [][]string {
	changes, _ := comparer.FromServer(a, b)
	places := make([][]string, len(changes))
	for i, change := range changes {
		for _, step := range change.Path {
			if key, isKey := step.(string); isKey {
				places[i] = append(places[i], key)
			}
		}
	}
	return places
}

// soundCalls returns the live calls that can be learned from, with the recording's own directory.
func (c *Checker) soundCalls(r *run) map[*tape.Call]*tape.Call {
	results := r.Results
	if setback := c.setbackOf(r); setback != nil {
		results = results[:setback.index]
	}
	sound := map[*tape.Call]*tape.Call{}
	for _, result := range results {
		if result.Problem == "" && isCompared(result.Recorded) {
			back := compare.Comparer{Table: result.Table.Inverse()}
			sound[result.Recorded] = back.Translate(result.Live)
		}
	}
	return sound
}

// report makes the final rules from all runs, and judges the last run, or else one that failed.
func (l *learning) report(ctx context.Context, options drive.Options) (*Session, error) {
	cutShort := l.firstSetback()
	if l.provenBy > 1 {
		// Many runs in one order may have shown that a list does not belong under a rule.
		if err := l.infer(); err != nil {
			return nil, err
		}
	}
	if l.provenBy == 0 && cutShort == nil {
		session := l.withRules()
		proof, err := l.play(ctx, session, session.Calls, l.secretsOf(session), options)
		if err != nil {
			return nil, err
		}
		l.runs = append(l.runs, proof)
	}
	s, err := l.judgeWorstRun(cutShort)
	if err != nil {
		return nil, err
	}
	s.Runs = len(l.runs)
	s.replaceRules(l.earlier, l.found.Rules, l.coveredCalls())
	l.addHints(s)
	return s, nil
}

func (l *learning) judgeWorstRun(cutShort *run) (*Session, error) {
	if cutShort != nil {
		return l.judge(l.withRules(), cutShort)
	}
	last, err := l.judge(l.withRules(), l.runs[len(l.runs)-1])
	if err != nil || last.hasFailed() || len(l.found.State) == 0 {
		return last, err
	}
	// A value that is one of a few may have been the recorded one in the last run.
	for _, r := range slices.Backward(l.runs) {
		if s, err := l.judge(l.withRules(), r); err != nil || s.hasFailed() {
			return s, err
		}
	}
	return last, nil
}

// coveredCalls reports for each label and method whether the runs had all of its calls.
func (l *learning) coveredCalls() map[string]bool {
	sound := l.soundCalls(l.runs[len(l.runs)-1])
	isSelected := map[*tape.Call]bool{}
	for _, call := range l.session.Calls {
		isSelected[call] = true
	}
	wasCutShort := l.firstSetback() != nil
	covered := map[string]bool{}
	for _, call := range requestsOf(&l.session) {
		wasSeen := sound[call] != nil || (isSelected[call] && !wasCutShort)
		for _, name := range []string{call.Label, call.Method} {
			others, isKnown := covered[name]
			covered[name] = wasSeen && (others || !isKnown)
		}
	}
	return covered
}

func (l *learning) addHints(s *Session) {
	hide := s.run.hider.Text
	isState := map[*tape.Call]bool{}
	for _, state := range l.found.State {
		isState[state.Call] = true
	}
	for _, v := range s.Calls {
		switch {
		case v.Outcome != Failed || len(v.changes) == 0:
		case isState[v.result.Recorded]:
			v.Hints = []string{"this differs from run to run, and is no time, id or order; if it is state, reset it with --setup CMD"}
		case l.setbackOf(s.run) == nil:
			v.Hints = []string{"every run gave this answer; it is a real change, " +
				"or state left by the recording, which --setup CMD can reset"}
		}
	}
	for _, note := range l.found.Notes {
		s.Hints = append(s.Hints, hide(note))
	}
	if setback := l.setbackOf(s.run); setback != nil {
		s.Hints = append(s.Hints, setback.why+"; nothing was learned from there on")
	} else if l.found.IsAmbiguous && len(l.found.State) == 0 && s.Runs < mostRuns {
		const hint = "learning stopped after %d runs, since they were slow; a short list may have kept its order by chance"
		s.Hints = append(s.Hints, fmt.Sprintf(hint, s.Runs))
	}
}
