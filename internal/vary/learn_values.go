package vary

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// evidence is what live runs have shown of one recorded value.
type evidence struct {
	// runs is how many runs had the value.
	runs     int
	findings []finding
	// shuffles has what is known of the value's order, if the runs differ in it.
	shuffles []shuffle
}

// A finding is a span of a recorded text that varies.
type finding struct {
	span
	shape shape
	// hasOpenLength means that the samples of an id were not all equally long.
	hasOpenLength bool
	// mayHideState means that a count would fit the shape.
	mayHideState bool
}

// changes is a tree of the keys under which the plain comparison finds a change. Nil has none.
type changes struct {
	isWhole  bool
	children map[string]*changes
}

func (c *changes) add(keys []string) {
	for _, key := range keys {
		if c.children == nil {
			c.children = map[string]*changes{}
		}
		if c.children[key] == nil {
			c.children[key] = &changes{}
		}
		c = c.children[key]
	}
	c.isWhole = true
}

func (c *changes) child(key string) *changes {
	if c == nil || c.isWhole {
		return c
	}
	return c.children[key]
}

// An observer compares one recorded call with its live runs. Each list of live values has a place for each run, or nil.
type observer struct {
	*learner
	index   int
	call    *tape.Call
	windows []clock.Window // by run
	zones   []*time.Location
	// steady are the times that did not vary. They are judged last, when it is known whether the answer follows the clock.
	steady       []func()
	steadyByKind map[timeKind]map[string]bool
	followsClock bool
}

func (l *learner) observeCall(index int) {
	call := l.Calls[index]
	field, raw := payloadOf(call)
	if raw == nil {
		return
	}
	o := &observer{learner: l, index: index, call: call, windows: make([]clock.Window, len(l.Runs))}
	o.steadyByKind = map[timeKind]map[string]bool{}
	o.zones = slices.Concat(clock.ZonesIn(call.Params), clock.ZonesIn(raw))
	lives := make([]*node, len(l.Runs))
	changed := &changes{}
	if call.From == tape.Server {
		// Comparisons blank this id, but an answer that names it must name the same one.
		changed.add([]string{field, mcp.ElicitationID})
	}
	for i, run := range l.Runs {
		live := run.Live[call]
		if live == nil || (call.From == tape.Client && live.Status != call.Status) {
			continue
		}
		if _, liveRaw := payloadOf(live); liveRaw != nil {
			lives[i] = parseJSON(liveRaw, "")
			o.windows[i] = run.Clock.windowOf(live)
			for _, keys := range l.Compare(call, live) {
				changed.add(keys)
			}
		}
	}
	l.roots[index] = parseJSON(raw, "")
	l.roots[index].eachScalar(o.findSecrets)
	o.value(l.roots[index], lives, changed.child(field))
	for _, judge := range o.steady {
		judge()
	}
}

// findSecrets notes the placeholders that a later request sends back. They need no run.
func (o *observer) findSecrets(n *node) {
	for _, s := range (secret{}).Find(n.text) {
		if o.requests.sendsBack(n.text[s.Start:s.End], n.key, o.index) {
			n.evidence.findings = append(n.evidence.findings, finding{span: s, shape: secret{}})
			o.carried++
		}
	}
}

// mapLives applies a function to the values of the runs that have one.
func mapLives(lives []*node, to func(run int, live *node) *node) []*node {
	mapped := make([]*node, len(lives))
	for run, live := range lives {
		if live != nil {
			mapped[run] = to(run, live)
		}
	}
	return mapped
}

func present(lives []*node) []*node {
	return slices.DeleteFunc(slices.Clone(lives), func(live *node) bool { return live == nil })
}

// value observes one value. Where changed is nil, what differs is already ignored.
func (o *observer) value(recorded *node, lives []*node, changed *changes) {
	found := present(lives)
	isOtherKind := func(live *node) bool { return live.opened().kind != recorded.opened().kind }
	if len(found) == 0 || slices.ContainsFunc(found, isOtherKind) {
		return
	}
	recorded.evidence.runs = len(found)
	isNotBase64 := func(live *node) bool { return live.fromBase64() == nil }
	switch {
	case recorded.inner != nil:
		o.value(recorded.inner, mapLives(lives, func(_ int, live *node) *node { return live.inner }), changed)
	case recorded.kind == listNode:
		o.list(recorded, mapLives(lives, func(_ int, live *node) *node { return live.opened() }), changed)
	case recorded.kind == objectNode:
		o.object(recorded, mapLives(lives, func(_ int, live *node) *node { return live.opened() }), changed)
	case recorded.fromBase64() != nil && !slices.ContainsFunc(found, isNotBase64):
		o.value(recorded.decoded, mapLives(lives, func(_ int, live *node) *node { return live.decoded }), changed)
		o.followWhole(recorded, lives)
	case recorded.isText() && (changed != nil || !slices.ContainsFunc(found, recorded.differsFrom)):
		o.text(recorded, lives)
	}
}

func (n *node) differsFrom(other *node) bool { return n.text != other.text }

// followWhole counts a text in base64 as carried, if it varies and is sent back.
func (o *observer) followWhole(recorded *node, lives []*node) {
	varies := false
	recorded.decoded.eachScalar(func(n *node) { varies = varies || len(n.evidence.findings) > 0 })
	if varies && o.requests.sendsBack(recorded.text, recorded.key, o.index) {
		o.carried++
	}
	for run, live := range lives {
		if varies && live != nil && len(recorded.text) <= longestID {
			o.minted[run].AddMinted(recorded.text, live.text, recorded.key, o.call.Label)
		}
	}
}

func (o *observer) list(recorded *node, lives []*node, changed *changes) {
	found := present(lives)
	if slices.ContainsFunc(found, func(live *node) bool { return len(live.children) != len(found[0].children) }) {
		return // in a list that grows, nothing tells which item is which
	}
	partners := make([][]int, len(lives))
	var orders [][]int
	for run, live := range lives {
		if live != nil {
			partners[run] = guessPartners(recorded, live, o.minted[run].Inverse())
			orders = append(orders, partners[run])
		}
	}
	if changed != nil && len(found[0].children) == len(recorded.children) {
		o.noteListOrder(recorded, orders)
	}
	o.noteShortList(len(recorded.children))
	for i, child := range recorded.children {
		o.value(child, partnersOf(i, lives, partners), changed)
	}
}

func guessPartners(recorded, live *node, rename subst.Table) []int {
	if bytes.Equal(recorded.raw, live.raw) || isInPlace(recorded, live, rename) {
		return identity(len(live.children))
	}
	p := pairLists(recorded, live, rename)
	if p.isPermutation() {
		return p.best()
	}
	return p.inPlaceUnlessMoved()
}

func partnersOf(i int, lives []*node, partners [][]int) []*node {
	return mapLives(lives, func(run int, live *node) *node {
		if partners[run][i] == unpaired {
			return nil
		}
		return live.children[partners[run][i]]
	})
}

func (o *observer) object(recorded *node, lives []*node, changed *changes) {
	partners := make([][]int, len(lives))
	for run, live := range lives {
		if live != nil {
			partners[run] = pairKeys(recorded, live, o.minted[run].Inverse())
		}
	}
	for _, i := range recorded.flatListsLast() {
		child := recorded.children[i]
		key := child.name.text
		if o.isProtocolKey(key) && recorded == o.roots[o.index] {
			continue
		}
		members := partnersOf(i, lives, partners)
		names := mapLives(members, func(_ int, member *node) *node { return member.name })
		isRenamed := slices.ContainsFunc(present(names), child.name.differsFrom)
		if isRenamed || strings.ContainsFunc(key, isDigit) || len(key) >= len("Monday") {
			o.value(child.name, names, changed.child(key))
		}
		if !isRenamed || len(child.name.evidence.findings) > 0 {
			o.value(child, members, changed.child(key))
		}
	}
}

// isProtocolKey reports whether a key of a result has a version, which may look like a date.
func (*observer) isProtocolKey(key string) bool {
	return key == "protocolVersion" || key == "supportedVersions"
}
