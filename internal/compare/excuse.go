package compare

import (
	"slices"

	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// An Excuse is a rule with the changes in one call that it kept out of a report.
type Excuse struct {
	Rule    Rule
	Changes []Change
}

// A Comparison returns the changes that a comparer finds in one pair of calls.
type Comparison func(*Comparer) ([]Change, error)

// An Auditor finds out what a comparer's rules let through, by comparing again with fewer of them.
type Auditor struct {
	all *Comparer
	// rules are those in jq. A vary rule tells itself what it let through.
	rules []Rule
	// uncarried is the comparer's table before it has carried anything.
	uncarried subst.Table
	// alone has a comparer for each rule that has matched. That of a carry rule remembers what was minted.
	alone map[Rule]*Comparer
}

// NewAuditor returns an Auditor for a comparer that has not been used yet. Its rules are those that
// were given for all sessions, and its sessions' own.
func NewAuditor(c *Comparer, given, own []Rule) *Auditor {
	isVarying := func(rule Rule) bool { return rule.Vary != "" }
	rules := slices.DeleteFunc(slices.Concat(given, own), isVarying)
	return &Auditor{all: c, rules: rules, uncarried: c.Table, alone: map[Rule]*Comparer{}}
}

// under returns the comparer with only some of its rules.
func (a *Auditor) under(rules []Rule, table subst.Table) *Comparer {
	var settings Settings
	for _, rule := range rules {
		_ = settings.AddRule(rule) // it was compiled for the comparer
	}
	fewer, _ := settings.For(&tape.Session{}, nil, "", "") // only a line can fail
	fewer.Table = table
	fewer.BothRecorded = a.all.BothRecorded
	return &fewer
}

// Excuses returns the rules without which two calls would have more changes than those that were reported.
// Under a carry rule it must be given every pair of calls, in order.
func (a *Auditor) Excuses(old, fresh *tape.Call, reported []Change, compare Comparison) ([]Excuse, error) {
	withVarying := func(fewer *Comparer) ([]Change, error) {
		fewer.Varying = a.all.Varying
		return compare(fewer)
	}
	excuses, err := a.excusesInJq(old, fresh, reported, withVarying)
	indexes := map[tape.Rule]int{}
	for _, allowance := range a.all.Match(old, fresh).Allowances {
		if _, isListed := indexes[allowance.Rule]; !isListed {
			indexes[allowance.Rule] = len(excuses)
			excuses = append(excuses, Excuse{Rule: Rule{Rule: allowance.Rule}})
		}
		excuse := &excuses[indexes[allowance.Rule]]
		excuse.Changes = append(excuse.Changes, Change{Path: allowance.Path})
	}
	return excuses, err
}

func (a *Auditor) excusesInJq(old, fresh *tape.Call, reported []Change, compare Comparison) ([]Excuse, error) {
	if len(a.rules) == 0 {
		return nil, nil
	}
	bare := a.under(nil, a.uncarried)
	changes, err := compare(bare)
	if err != nil {
		return nil, err
	}
	hidden := missingFrom(reported, changes)
	if len(hidden) == 0 && !a.all.Rules.Carries() {
		return nil, nil
	}
	suspects, err := a.suspects(old, fresh, bare.Translate(old))
	if err != nil || len(hidden) == 0 {
		return nil, err
	}
	if len(suspects) == 1 {
		return []Excuse{{suspects[0], hidden}}, nil
	}
	return a.excusesAmong(suspects, hidden, compare)
}

// suspects returns the rules that match either call, or that have carried a value which the old one holds.
func (a *Auditor) suspects(old, fresh, translated *tape.Call) ([]Rule, error) {
	var suspects []Rule
	matches := a.all.Matcher(translated, fresh)
	for _, rule := range a.rules {
		isMatch := matches(rule)
		if isMatch && a.alone[rule] == nil {
			a.alone[rule] = a.under([]Rule{rule}, a.uncarried)
		}
		alone := a.alone[rule]
		if isMatch {
			if err := alone.Carry(old, fresh); err != nil {
				return nil, err
			}
		}
		hasCarried := alone != nil && rule.Carry != "" && !samePayloads(alone.Translate(old), translated)
		if isMatch || hasCarried {
			suspects = append(suspects, rule)
		}
	}
	return suspects, nil
}

func samePayloads(a, b *tape.Call) bool {
	return slices.Equal(a.Params, b.Params) && slices.Equal(a.Result, b.Result) && slices.Equal(a.Error, b.Error)
}

// excusesAmong tries each rule alone. A change that takes several rules to hide, such as a
// text with a time and an id in it, goes to each rule without which it comes back.
func (a *Auditor) excusesAmong(suspects []Rule, hidden []Change, compare Comparison) ([]Excuse, error) {
	excuses := make([]Excuse, len(suspects))
	shared := hidden
	for i, rule := range suspects {
		left, err := compare(a.alone[rule])
		if err != nil {
			return nil, err
		}
		excuses[i] = Excuse{rule, missingFrom(left, hidden)}
		shared = missingFrom(excuses[i].Changes, shared)
	}
	unexplained := shared
	for i, rule := range suspects {
		if len(shared) == 0 {
			break
		}
		left, err := compare(a.without(i, suspects))
		if err != nil {
			return nil, err
		}
		back := missingFrom(missingFrom(left, shared), shared)
		excuses[i] = Excuse{rule, append(excuses[i].Changes, back...)}
		unexplained = missingFrom(back, unexplained)
	}
	// Rules that can stand in for each other are all named, so that no change goes unmentioned.
	for i := range excuses {
		excuses[i].Changes = append(excuses[i].Changes, unexplained...)
	}
	return slices.DeleteFunc(excuses, func(e Excuse) bool { return len(e.Changes) == 0 }), nil
}

// without returns the comparer with all of some rules but one.
func (a *Auditor) without(index int, rules []Rule) *Comparer {
	table := a.all.Table
	if rules[index].Carry != "" {
		table = a.uncarried
	}
	return a.under(slices.Concat(rules[:index], rules[index+1:]), table)
}

// missingFrom returns the changes that have none of others at their path, above it or below it.
func missingFrom(others, changes []Change) []Change {
	paths := make([][]any, len(others))
	for i, other := range others {
		paths[i] = other.Path
	}
	root := newMask(paths)
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
		node := root
		for _, step := range change.Path {
			node = node.child(step)
		}
		return node != nil
	})
}
