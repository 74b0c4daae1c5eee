package diff

import (
	"cmp"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// findUnused tries the rules on the calls, until each has matched one.
func (d *differ) findUnused(report *Report) {
	if len(d.unusedGiven) == 0 && !d.a.hasRules() && !d.b.hasRules() {
		return
	}
	for p := range report.pairs() {
		d.tryRules(p)
	}
	// A rule is not unused just because --select leaves its calls out.
	for _, n := range d.a.unselected {
		d.tryRules(pair{a: d.a.items.at(n)})
	}
	for _, n := range d.b.unselected {
		d.tryRules(pair{b: d.b.items.at(n)})
	}
}

// tryRules takes the rules that match either call off the lists of those that are unused.
func (d *differ) tryRules(p pair) {
	a, b := d.a.sessionAt(p.a), d.b.sessionAt(p.b)
	unusedOfA, unusedOfB := d.unusedOf(a), d.unusedOf(b)
	if d.err != nil || len(d.unusedGiven)+len(unusedOfA)+len(unusedOfB) == 0 {
		return
	}
	var comparer *compare.Comparer
	switch {
	case b == nil:
		comparer = d.portableComparer(d.a, a)
	case a == nil:
		comparer = d.portableComparer(d.b, b)
	default:
		comparer = d.comparerFor(p)
	}
	if d.hashesSettle(p) {
		p.b = nil // it is the same call, and may not be on the shelf
	}
	var calls []*tape.Call
	keep := func(call *tape.Call) { calls = append(calls, call) }
	if d.fail(cmp.Or(d.a.give(p.a, keep), d.b.give(p.b, keep))) {
		return
	}
	matches := comparer.Matcher(calls...)
	d.unusedGiven = slices.DeleteFunc(d.unusedGiven, matches)
	d.unusedOwn[a] = slices.DeleteFunc(unusedOfA, matches)
	d.unusedOwn[b] = slices.DeleteFunc(unusedOfB, matches)
}

// unusedOf returns the rules of a session, which may be nil, that have matched nothing so far.
func (d *differ) unusedOf(s *session) []compare.Rule {
	unused, isKnown := d.unusedOwn[s]
	if !isKnown && s != nil {
		unused = slices.Clone(s.named)
		d.unusedOwn[s] = unused
	}
	return unused
}

// unusedOnTapes returns the sessions' own rules that matched nothing.
func (d *differ) unusedOnTapes() []compare.Rule {
	var unused []compare.Rule
	for _, s := range slices.Concat(d.a.sessions, d.b.sessions) {
		unused = append(unused, d.unusedOwn[s]...)
	}
	return unused
}

func (r *Run) hasRules() bool {
	return slices.ContainsFunc(r.sessions, func(s *session) bool { return len(s.rules) > 0 })
}

// sessionAt returns the session of a call, or nil for none.
func (r *Run) sessionAt(it *item) *session {
	if it == nil {
		return nil
	}
	return r.sessions[it.session]
}
