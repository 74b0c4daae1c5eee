package vary

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// A pool is the values at one path, in all the calls of one tool.
type pool struct {
	name  string
	path  path
	calls []pooledCall
}

type pooledCall struct {
	call  *tape.Call
	nodes []*node
}

func (p pool) eachNode(visit func(*tape.Call, *node)) {
	for _, c := range p.calls {
		for _, n := range c.nodes {
			visit(c.call, n)
		}
	}
}

func (l *learner) makeRules() []tape.Rule {
	var pools []*pool
	byName := map[[2]string]*pool{}
	for i, call := range l.Calls {
		if l.roots[i] == nil {
			continue
		}
		field, _ := payloadOf(call)
		name := [2]string{poolName(call), field}
		if byName[name] == nil {
			byName[name] = &pool{name: poolName(call), path: path{keyStep(field)}}
			pools = append(pools, byName[name])
		}
		byName[name].calls = append(byName[name].calls, pooledCall{call, []*node{l.roots[i]}})
	}
	var rules []tape.Rule
	for _, p := range pools {
		rules = l.appendRules(rules, *p)
	}
	return rules
}

// appendRules adds the rules for a pool and for all those below it.
func (l *learner) appendRules(rules []tape.Rule, p pool) []tape.Rule {
	rules = append(rules, l.orderRules(p)...)
	rules = append(rules, l.valueRules(p)...)

	// Under keys that vary, all members are alike, as those of a list are.
	isKeyed := true
	p.eachNode(func(_ *tape.Call, n *node) {
		for _, child := range n.opened().children {
			isKeyed = isKeyed && child.name != nil && len(child.name.evidence.findings) == 0
		}
	})
	below := map[string][]pooledCall{}
	for _, c := range p.calls {
		next := map[string][]*node{everyMember: step(c.nodes, everyMember), everyKey: step(c.nodes, everyKey)}
		if isKeyed {
			next = membersByStep(c.nodes)
		}
		next[inBase64] = step(c.nodes, inBase64)
		for name, nodes := range next {
			if len(nodes) > 0 {
				below[name] = append(below[name], pooledCall{c.call, nodes})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		rules = l.appendRules(rules, pool{p.name, p.path.with(name), below[name]})
	}
	return rules
}

// findingsOf returns a value's findings in order, without those that could hide the state that was seen.
func (l *learner) findingsOf(n *node) []finding {
	findings := withoutOverlaps(n.evidence.findings, func(f finding) span { return f.span })
	n.evidence.findings = slices.DeleteFunc(findings, func(f finding) bool { return f.mayHideState && l.withState != nil })
	return n.evidence.findings
}

func (l *learner) valueRules(p pool) []tape.Rule {
	var findings []*finding
	durationsAfter := map[string]bool{}
	p.eachNode(func(_ *tape.Call, n *node) {
		for i, f := range l.findingsOf(n) {
			findings = append(findings, &n.evidence.findings[i])
			if isDuration(f.shape) {
				durationsAfter[wordBefore(n.text[:f.Start])] = true
			}
		}
	})
	poolLengths(findings)
	poolTimes(findings)

	var rules []tape.Rule
	isDone := map[string]bool{}
	for _, f := range findings {
		form := f.shape.Shape()
		if isDone[form] {
			continue
		}
		isDone[form] = true
		rules = append(rules, p.scope(f.shape, nil, l.Dir, func(_ *tape.Call, s spot) string {
			return wantedAt(s, f.shape, durationsAfter)
		})...)
	}
	return rules
}

func isDuration(s shape) bool { return strings.HasPrefix(s.String(), "duration") }

// wantedAt returns the rule that a spot of some form needs, or else mayVary or mustHold.
func wantedAt(s spot, form shape, durationsAfter map[string]bool) string {
	findings := s.node.evidence.findings
	i := sort.Search(len(findings), func(i int) bool { return findings[i].End > s.span.Start })
	if i < len(findings) && findings[i].Start < s.span.End {
		f := findings[i]
		isInside := f.Start <= s.span.Start && s.span.End <= f.End && f.span != s.span
		switch {
		case f.shape.Shape() == form.Shape():
			return f.shape.String()
		case isInside:
			return mayVary // the longer hole wins
		}
		return mustHold
	}
	if s.node.evidence.runs == 0 && form != (secret{}) {
		return mayVary
	}
	// A fast step takes 0 ms in run after run, until the machine is busy.
	isTiny := strings.HasPrefix(s.node.text[s.span.Start:], "0") && !isDigits(s.node.text[s.span.Start:s.span.End])
	if isDuration(form) && (durationsAfter[wordBefore(s.node.text[:s.span.Start])] || isTiny) {
		return mayVary
	}
	return mustHold
}

// poolLengths gives all ids of one alphabet the range of lengths that any of them has shown.
func poolLengths(findings []*finding) {
	open := map[[3]string]learnedID{}
	kindOf := func(id learnedID) [3]string { return [3]string{id.prefix, id.class, id.suffix} }
	for _, f := range findings {
		if id, ok := f.shape.(learnedID); ok && f.hasOpenLength {
			if known, ok := open[kindOf(id)]; ok {
				id.shortest = min(id.shortest, known.shortest)
				id.longest = max(id.longest, known.longest)
			}
			open[kindOf(id)] = id
		}
	}
	for kind, id := range open {
		open[kind] = id.compiled()
	}
	for _, f := range findings {
		if id, ok := f.shape.(learnedID); ok {
			if wide := open[kindOf(id)]; wide.shortest <= id.shortest && id.longest <= wide.longest {
				f.shape = wide
			}
		}
	}
}

// poolTimes gives one rule to the times that say the same. Each is tried on the latest few groups.
func poolTimes(findings []*finding) {
	const groupsTried = 8
	var groups []clock.Rule
	groupOf := map[string]int{}
	for _, f := range findings {
		r, isTime := f.shape.(clock.Rule)
		if _, isKnown := groupOf[f.shape.String()]; isKnown || !isTime {
			continue
		}
		group := len(groups)
		for i := max(0, len(groups)-groupsTried); i < group; i++ {
			if merged, ok := clock.Merge(groups[i], r); ok {
				groups[i] = merged
				group = i
			}
		}
		if group == len(groups) {
			groups = append(groups, r)
		}
		groupOf[r.String()] = group
	}
	for _, f := range findings {
		if group, isTime := groupOf[f.shape.String()]; isTime {
			f.shape = groups[group]
		}
	}
}
