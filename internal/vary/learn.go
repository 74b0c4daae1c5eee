package vary

import (
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Session is a recording with what live runs made of it.
type Session struct {
	// Calls are the recorded calls, in order, and Clock is their clock.
	Calls []*tape.Call
	Clock Clock
	Runs  []Run
	// Dir is the working directory, which is the recorded one in the runs too.
	Dir string
	// Earlier are the rules that were learned before. They vouch for a time that an update put on the tape.
	Earlier []tape.Rule
	// Compare returns where two calls differ under the user's own rules, each place as the keys that lead to it.
	Compare func(a, b *tape.Call) [][]string
}

// A Run is one live run of a session.
type Run struct {
	Clock Clock
	// Live has the live call for each recorded one that got a sound answer.
	Live map[*tape.Call]*tape.Call
}

// A Result is what the runs have shown.
type Result struct {
	Rules []tape.Rule
	// Carried is how many fresh values later requests send back. If it grows, the next run will get further.
	Carried int
	// State has the calls that differ between runs even under the rules.
	State []State
	// Notes explain a rule that is missing, or one that deserves a look.
	Notes []string
	// IsAmbiguous means that more runs may give other rules: a short list may have kept its order by chance,
	// or what looks like an id may be one of a few words.
	IsAmbiguous bool
	// NeedsLaterRun means that an id rests on too few values, since runs within one second gave the same one.
	NeedsLaterRun bool
}

// A State is a place that differs from run to run in a way that no rule describes.
type State struct {
	Call *tape.Call
	Keys []string
}

// Learn returns the rules that explain how the runs differ from the recording. It is a pure function.
func Learn(s Session) Result {
	l := newLearner(s)
	for i := range s.Calls {
		l.observeCall(i)
	}
	result := Result{
		Rules: l.makeRules(), Carried: l.carried, Notes: l.notes, IsAmbiguous: l.isAmbiguous, NeedsLaterRun: l.needsLaterRun,
	}
	result.State = s.stateUnder(result.Rules)
	if len(result.State) > 0 {
		l.distrust(result.State)
		result.Rules = l.makeRules()
		result.State = s.stateUnder(result.Rules)
	}
	return result
}

// FollowIDs adds to minted what looks like a fresh id in one answer, on the evidence of that answer alone.
func FollowIDs(minted subst.Table, recorded, live *tape.Call) subst.Table {
	l := newLearner(Session{
		Calls:   []*tape.Call{recorded},
		Runs:    []Run{{Live: map[*tape.Call]*tape.Call{recorded: live}}},
		Compare: func(_, _ *tape.Call) [][]string { return [][]string{nil} },
	})
	l.minted[0] = minted
	l.trustsOneRun = true
	l.observeCall(0)
	return l.minted[0]
}

// stateUnder returns the calls in which two runs differ, when both are matched with the recording.
func (s Session) stateUnder(lines []tape.Rule) []State {
	var rules Rules
	for _, line := range lines {
		rules, _ = rules.With(line) // check reports a rule that does not parse
	}
	index := newRuleIndex(rules)
	matchers := make([]Matcher, len(s.Runs))
	for i, run := range s.Runs {
		matchers[i] = Matcher{Clock: run.Clock, Dir: s.Dir, index: index}
	}
	var state []State
	for _, recorded := range s.Calls {
		var first *tape.Call
		var places [][]string
		for i, run := range s.Runs {
			if run.Live[recorded] == nil {
				continue
			}
			matched := matchers[i].Match(recorded.Label, recorded, run.Live[recorded]).Call
			if first == nil {
				first = matched
			} else if places == nil {
				places = s.Compare(first, matched)
			}
		}
		if len(places) > 0 {
			state = append(state, State{recorded, places[0]})
		}
	}
	return state
}

// A learner notes its evidence on the recorded values, and then makes rules of it.
type learner struct {
	Session
	requests requestIndex
	// minted has the fresh values of each run so far.
	minted []subst.Table
	// trustsOneRun takes a value for fresh if it differs from the tape.
	trustsOneRun bool

	// roots has the payload of each call.
	roots         []*node
	carried       int
	notes         []string
	isAmbiguous   bool
	needsLaterRun bool
	// withState is nil unless the runs showed state. It has the calls that did.
	withState map[*tape.Call]bool
}

func newLearner(s Session) *learner {
	return &learner{
		Session:  s,
		requests: newRequestIndex(s.Calls),
		minted:   make([]subst.Table, len(s.Runs)),
		roots:    make([]*node, len(s.Calls)),
	}
}

// distrust leaves out from now on the rules that could hide state.
func (l *learner) distrust(state []State) {
	l.withState = map[*tape.Call]bool{}
	for _, place := range state {
		l.withState[place.Call] = true
	}
}

func (l *learner) note(text string) {
	const most = 10
	if len(l.notes) < most && !slices.Contains(l.notes, text) {
		l.notes = append(l.notes, text)
	}
}

// poolName returns the name under which a call's evidence is pooled. A resource's URI may hold a fresh id.
func poolName(call *tape.Call) string {
	if call.Method == mcp.CallTool || call.Method == mcp.GetPrompt {
		return call.Label
	}
	return call.Method
}
