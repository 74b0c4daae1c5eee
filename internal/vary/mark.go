package vary

import (
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// marks are what the rules say of one recorded value.
type marks struct {
	holes []hole
	// orders are the rules that let the members of a list move, or that make up the arrangement of a text.
	orders      []*rule
	arrangement arrangement
	// below means that this value or one inside it has a mark.
	below bool
}

// A hole is a part of a recorded text in which the live text may have another value.
type hole struct {
	span
	rule *rule
}

// A spot is a place that a rule may be about: a span of a text, a line, or a whole list or text. Nth counts spots.
type spot struct {
	node *node
	span span
	line int
}

// spotsFor returns the spots that a shape or an order has in the values at one path, in order.
// A working directory has none, since it has another name in each checkout.
func spotsFor(s shape, o *order, nodes []*node, dir string) []spot {
	var spots []spot
	for _, n := range nodes {
		switch {
		case o != nil && o.level == ofList:
			if n.opened().kind == listNode {
				spots = append(spots, spot{node: n.opened()})
			}
		case !n.isText():
		case o == nil:
			for _, found := range outsideDir(s.Find(n.text), n.text, dir) {
				spots = append(spots, spot{node: n, span: found})
			}
		case o.isByLine():
			for line := range strings.Count(n.text, "\n") + 1 {
				spots = append(spots, spot{node: n, line: line})
			}
		default:
			spots = append(spots, spot{node: n})
		}
	}
	return spots
}

func outsideDir(spans []span, text, dir string) []span {
	if len(dir) < len("/a") || !strings.Contains(text, dir) {
		return spans
	}
	return slices.DeleteFunc(spans, func(s span) bool {
		return strings.Contains(text[max(0, s.End-len(dir)):min(len(text), s.Start+len(dir))], dir) && s.End-s.Start <= len(dir)
	})
}

// step returns the values that one step of a path leads to.
func step(nodes []*node, name string) []*node {
	var next []*node
	for _, n := range nodes {
		if name == inBase64 {
			if decoded := n.fromBase64(); decoded != nil {
				next = append(next, decoded)
			}
			continue
		}
		for _, child := range n.opened().children {
			switch {
			case name == everyMember:
				next = append(next, child)
			case child.name != nil && name == everyKey:
				next = append(next, child.name)
			}
		}
	}
	return next
}

// membersByStep groups the members of objects by their key, as a path spells it.
func membersByStep(nodes []*node) map[string][]*node {
	members := map[string][]*node{}
	for _, child := range step(nodes, everyMember) {
		if child.name != nil {
			name := keyStep(child.name.text)
			members[name] = append(members[name], child)
		}
	}
	return members
}

// A ruleTree holds rules by the steps of their paths.
type ruleTree struct {
	rules    []*rule
	children map[string]*ruleTree
}

func (t *ruleTree) add(r *rule) {
	for _, name := range r.path {
		if t.children == nil {
			t.children = map[string]*ruleTree{}
		}
		if t.children[name] == nil {
			t.children[name] = &ruleTree{}
		}
		t = t.children[name]
	}
	t.rules = append(t.rules, r)
}

// A callScope is the Call and ID of a rule. An empty one stands for any.
type callScope struct{ call, id string }

func idOf(call *tape.Call) string { return rawjson.ScalarText(rawjson.Decode(call.ID)) }

// A ruleIndex finds the rules for a call.
type ruleIndex map[callScope]*ruleTree

func newRuleIndex(rules Rules) ruleIndex {
	index := ruleIndex{}
	for _, r := range rules.all() {
		scope := callScope{r.line.Call, r.line.ID}
		if index[scope] == nil {
			index[scope] = &ruleTree{}
		}
		index[scope].add(r)
	}
	return index
}

// mark returns a recorded call's payload with the marks of its rules, or nil if it has none.
// Label is the call's label as the tape has it. Used is told of each rule that marks something.
func (x ruleIndex) mark(call *tape.Call, label, dir string, used func(*rule)) *node {
	field, raw := payloadOf(call)
	var root *node
	for _, id := range slices.Compact([]string{idOf(call), ""}) {
		for _, name := range slices.Compact([]string{label, call.Method, ""}) {
			tree := x[callScope{name, id}]
			if tree == nil || tree.children[keyStep(field)] == nil || raw == nil {
				continue
			}
			if root == nil {
				root = parseJSON(raw, "")
			}
			tree.children[keyStep(field)].mark([]*node{root}, dir, used)
		}
	}
	if root == nil || !root.sumUpMarks() {
		return nil
	}
	return root
}

func (t *ruleTree) mark(nodes []*node, dir string, used func(*rule)) {
	spotsByForm := map[string][]spot{}
	for _, r := range t.rules {
		form := r.form()
		if _, isKnown := spotsByForm[form]; !isKnown {
			spotsByForm[form] = spotsFor(r.shape, r.order, nodes, dir)
		}
		spots := spotsByForm[form]
		r.nth.each(len(spots), func(n int) {
			spots[n-1].mark(r)
			used(r)
		})
	}
	if t.children == nil {
		return
	}
	next := membersByStep(nodes)
	for name, child := range t.children {
		if name == everyMember || name == everyKey || name == inBase64 {
			next[name] = step(nodes, name)
		}
		if len(next[name]) > 0 {
			child.mark(next[name], dir, used)
		}
	}
}

func (s spot) mark(r *rule) {
	marks := &s.node.marks
	marks.below = true
	if r.order == nil {
		marks.holes = append(marks.holes, hole{s.span, r})
		return
	}
	if !slices.Contains(marks.orders, r) {
		marks.orders = append(marks.orders, r)
	}
	if r.order.level != ofList {
		marks.arrangement.allow(*r.order, s.line)
	}
}

// sumUpMarks puts each text's holes in order, and reports whether there is any mark in a value.
func (n *node) sumUpMarks() bool {
	n.marks.holes = withoutOverlaps(n.marks.holes, func(h hole) span { return h.span })
	for _, part := range slices.Concat(n.children, []*node{n.name, n.inner, n.decoded}) {
		if part != nil && part.sumUpMarks() {
			n.marks.below = true
		}
	}
	return n.marks.below
}
