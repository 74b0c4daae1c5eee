package vary

import (
	"slices"

	"github.com/mcptape/mcptape/tape"
)

// What a spot may want, other than a rule.
const (
	mustHold = "must hold"
	mayVary  = "may vary"
)

// A target is a spot as a rule can name it: by its call's id, and by its number in the call.
// As a scope, an empty id stands for all calls, and 0 for all numbers.
type target struct {
	id  string
	nth int
}

func (t target) scopes() []target { return []target{{}, {id: t.id}, {nth: t.nth}, t} }

// scope returns the rules for one shape or order in a pool. It tries each rule on the whole tape,
// and narrows it until it covers no value that must hold, nor one that needs another rule.
func (p pool) scope(s shape, o *order, dir string, wantedAt func(*tape.Call, spot) string) []tape.Rule {
	var kinds []string
	targets := map[string][]target{}
	// decided counts, for each scope, the spots that need or forbid a rule.
	decided := map[target]int{}
	for _, c := range p.calls {
		id := idOf(c.call)
		for i, spot := range spotsFor(s, o, c.nodes, dir) {
			t := target{id, i + 1}
			wanted := wantedAt(c.call, spot)
			if targets[wanted] == nil && wanted != mustHold && wanted != mayVary {
				kinds = append(kinds, wanted)
			}
			targets[wanted] = append(targets[wanted], t)
			if wanted != mayVary {
				countScopes(decided, t)
			}
		}
	}
	var rules []tape.Rule
	for _, kind := range kinds {
		n := narrowing{decided: decided, own: map[target]int{}, needed: targets[kind]}
		if len(kinds) == 1 {
			n.optional = targets[mayVary]
		}
		rules = append(rules, n.rules(tape.Rule{Call: p.name, Path: p.path.String(), Vary: kind, Learned: true})...)
	}
	return rules
}

func countScopes(counts map[target]int, t target) {
	for _, scope := range slices.Compact(t.scopes()) {
		counts[scope]++
	}
}

// A narrowing finds the fewest lines that give one rule to the spots that need it.
type narrowing struct {
	decided, own     map[target]int
	needed, optional []target
}

// isFree reports whether a rule may cover a whole scope.
func (n narrowing) isFree(scope target) bool { return n.decided[scope] == n.own[scope] }

func (n narrowing) rules(line tape.Rule) []tape.Rule {
	for _, t := range n.needed {
		countScopes(n.own, t)
	}
	if n.isFree(target{}) {
		return []tape.Rule{line}
	}
	all := slices.Concat(n.needed, n.optional)
	isInOneCall := n.own[target{id: n.needed[0].id}] == len(n.needed) && n.isFree(target{id: n.needed[0].id})
	if !isInOneCall && !slices.ContainsFunc(n.needed, func(t target) bool { return !n.isFree(target{nth: t.nth}) }) {
		line.Nth = n.freeOrdinals("", all)
		return []tape.Rule{line}
	}

	var ids []string
	byID := map[string][]target{}
	for _, t := range all {
		if byID[t.id] == nil {
			ids = append(ids, t.id)
		}
		byID[t.id] = append(byID[t.id], t)
	}
	var rules []tape.Rule
	for _, id := range ids {
		line.ID = id
		line.Nth = ""
		switch {
		case n.isFree(target{id: id}):
			rules = append(rules, line)
		case n.own[target{id: id}] > 0:
			line.Nth = n.freeOrdinals(id, byID[id])
			if line.Nth != "" { // two calls with one id cannot be told apart
				rules = append(rules, line)
			}
		}
	}
	return rules
}

func (n narrowing) freeOrdinals(id string, targets []target) string {
	var numbers []int
	for _, t := range targets {
		if n.isFree(target{id, t.nth}) {
			numbers = append(numbers, t.nth)
		}
	}
	slices.Sort(numbers)
	return formatOrdinals(slices.Compact(numbers))
}
