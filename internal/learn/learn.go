// Package learn finds the narrowest rules under which two live runs of a session
// agree. Its evidence is what really varies; nothing is ruled out for its looks.
package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Sample is a recorded call with its answers in two live runs, in the
// recording's own directory and ids. Live is nil if it was not compared.
type Sample struct {
	Recorded *tape.Call
	Live     [2]*tape.Call
	// Moved turns recorded values into live ones.
	Moved subst.Table
}

// A Result is what two runs have shown.
type Result struct {
	// Carries are for fresh values that a later request sends back. With them the runs would go otherwise.
	Carries []tape.Rule
	Rules   []tape.Rule
	// State has the labels of the calls whose status or shape varied.
	State []string
}

// A finding is one value of one call that varies, and the jq for it.
type finding struct {
	sample *sample
	path   compare.Path
	only   string // the jq filter for its type
	edit   string // or, for a carry, what reads the value
	reason string
	// touches reports whether the rule would also apply to another value at that path.
	touches func(any) bool
	// pattern is equal for two findings whose touches agree.
	pattern string
}

// A sample adds to a Sample its three calls as a comparison sees them: recorded, then live.
type sample struct {
	Sample
	index   int
	views   [3]map[string]any
	ignored [][]any
}

type learner struct {
	comparer compare.Comparer
	samples  []*sample
	result   Result
	carried  map[string]bool
	byLabel  map[string][]*sample
	senders  map[string][]*sample // by each word in their requests
	stateful map[string]bool      // the labels in result.State
}

// From learns from samples, on top of rules. Hide redacts a text.
func From(samples []Sample, rules filter.Rules, hide func(string) string) (Result, error) {
	l := &learner{
		comparer: compare.Comparer{Rules: rules, Hide: hide},
		carried:  map[string]bool{},
		byLabel:  map[string][]*sample{},
		senders:  map[string][]*sample{},
		stateful: map[string]bool{},
	}
	for i, given := range samples {
		t := &sample{Sample: given, index: i}
		l.samples = append(l.samples, t)
		l.byLabel[t.Recorded.Label] = append(l.byLabel[t.Recorded.Label], t)
		l.addSender(t)
	}
	// Order comes first: only then do the values of two lists face each other.
	for _, pass := range []func(*sample, []compare.Change) (rules, carries []finding){l.findOrders, l.findValues} {
		var found, carries []finding
		for _, t := range l.samples {
			changes, ok, err := l.look(t)
			if err != nil {
				return Result{}, err
			} else if ok {
				more, moreCarries := pass(t, changes)
				found, carries = append(found, more...), append(carries, moreCarries...)
			}
		}
		for _, f := range l.group(carries) {
			carry := strings.TrimSuffix(f.target+" | "+f.edit, " | ")
			l.result.Carries = append(l.result.Carries, tape.Rule{Carry: carry, Reason: f.reason})
		}
		for _, f := range l.group(found) {
			rule := tape.Rule{Normalize: fmt.Sprintf("(%s) |= (%s)", f.target, f.edit), Reason: f.reason}
			var err error
			if l.comparer.Rules, err = l.comparer.Rules.With(rule); err != nil {
				return Result{}, err
			}
			l.result.Rules = append(l.result.Rules, rule)
		}
	}
	return l.result, nil
}

// look returns how the two live runs differ under the rules so far, and whether anything may be learned from that.
func (l *learner) look(t *sample) (changes []compare.Change, ok bool, err error) {
	a, b := t.Live[0], t.Live[1]
	if a == nil {
		return nil, false, nil
	}
	if a.From == tape.Client && a.Status != b.Status {
		l.noteState(t)
		return nil, false, nil
	}
	for i, call := range []*tape.Call{t.Recorded, a, b} {
		if t.views[i], t.ignored, err = l.comparer.View(call); err != nil {
			return nil, false, err
		}
	}
	changes, err = l.comparer.FromServer(a, b)
	// What the tape hides is compared by its placeholder, which any value fits.
	changes = slices.DeleteFunc(changes, func(change compare.Change) bool {
		recorded, _ := change.Path.In(t.views[0])
		pattern, _ := recorded.(string)
		return subst.Matches(pattern, rawjson.ScalarText(change.Old)) && subst.Matches(pattern, rawjson.ScalarText(change.New))
	})
	return changes, a.From == tape.Server || a.Status == t.Recorded.Status || l.noteState(t), err
}

// noteState returns false, as nothing is learned from state.
func (l *learner) noteState(t *sample) bool {
	if !l.stateful[t.Recorded.Label] {
		l.stateful[t.Recorded.Label] = true
		l.result.State = append(l.result.State, t.Recorded.Label)
	}
	return false
}
