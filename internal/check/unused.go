package check

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/tape"
)

// unusedRules returns the rules that match no recorded or live call. The calls that --select leaves out count too.
func (c *Checker) unusedRules(job Job, report *Report) []compare.NamedRule {
	checked := map[*input.Session]*Session{}
	for _, s := range report.Sessions {
		checked[s.recorded] = s
	}
	given := slices.Clone(c.Player.Settings.Given)
	var onTapes []compare.Rule
	for _, t := range job.Tapes {
		for _, session := range t.Sessions {
			var own []compare.Rule
			if checked[session] != nil && !job.Learn { // learning rewrites them
				own = compare.RulesOn(session.File, session.Rules)
			}
			comparer, err := c.Player.Comparer(session)
			if err != nil {
				continue // a session with a bad rule was not run, or the check would have ended
			}
			for _, call := range callsOf(session, checked[session]) {
				matches := comparer.Matcher(call)
				given = slices.DeleteFunc(given, matches)
				own = slices.DeleteFunc(own, matches)
			}
			onTapes = append(onTapes, own...)
		}
	}
	unused := slices.Concat(given, onTapes)
	if len(unused) == 0 {
		return nil
	}
	// A rule may quote a secret that only the traffic shows to be one.
	hider := compare.NewHider(c.Redact)
	_ = hider.SeeCalls(func(see func(*tape.Call)) error {
		for _, s := range report.Sessions {
			for _, call := range callsOf(s.recorded, s) {
				see(call)
			}
		}
		return nil
	})
	return compare.NameRules(unused, hider.Text)
}

// callsOf returns all the recorded calls of a session, and the live ones if it was checked.
func callsOf(session *input.Session, checked *Session) []*tape.Call {
	calls := requestsOf(session)
	if checked == nil {
		return calls
	}
	for _, result := range checked.run.Results {
		if result.Live != nil {
			calls = append(calls, result.Live)
		}
	}
	return calls
}
