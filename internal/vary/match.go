package vary

import (
	"bytes"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// A Clock is what is known of a server's clock during one session.
type Clock struct {
	// Started is when the session began, before any set-up. It is zero for a tape without times.
	Started time.Time
	// Ahead is how far the server's clock is ahead of ours.
	Ahead time.Duration
	// Zone is the server's local zone, or nil if that is unknown.
	Zone *time.Location
}

// windowOf returns when the server may have read its clock for a call.
func (c Clock) windowOf(call *tape.Call) clock.Window {
	line := call.Answer.Line
	if call.From == tape.Server {
		line = call.Request.Line
	}
	if line == nil || line.Time.IsZero() || c.Started.IsZero() {
		return clock.Window{Zone: c.Zone}
	}
	return clock.Window{Start: c.Started.Add(c.Ahead), End: line.Time.Add(c.Ahead), Zone: c.Zone}
}

// A Matcher holds the answers of one live session to the rules. It must see them in order.
// The zero value has no rules, and a copy does not see what the original sees later.
type Matcher struct {
	Clock Clock
	// Dir is the working directory in the recorded calls that it is given.
	Dir string
	// Minted turns the recorded ids, secrets and times that it has seen into the live ones.
	Minted subst.Table

	index ruleIndex
}

// NewMatcher returns a Matcher for one session.
func NewMatcher(rules Rules) Matcher { return Matcher{index: newRuleIndex(rules)} }

// HasRules reports whether Match can change anything.
func (m *Matcher) HasRules() bool { return len(m.index) > 0 }

// A Violation is a live value that is not what its rule says.
type Violation struct {
	// Path has the keys and indexes that lead from the call to the text.
	Path           []any
	Recorded, Live any
	Why            string
	// IsUnchanged means that the value is the recorded one, and should not be.
	IsUnchanged bool
}

// RulesFor returns the rules that apply to something in some calls. A call may be nil.
func (m *Matcher) RulesFor(calls ...*tape.Call) map[tape.Rule]bool {
	lines := map[tape.Rule]bool{}
	for _, call := range calls {
		if call != nil {
			m.index.mark(call, call.Label, m.Dir, func(r *rule) { lines[r.line] = true })
		}
	}
	return lines
}

// An Allowance is a live value or order that differs from the recorded one, as its rule allows.
type Allowance struct {
	Path []any
	Rule tape.Rule
}

// A Match is a live call with each value and order that a rule allows replaced by the recorded one.
type Match struct {
	*tape.Call
	Allowances []Allowance
	Violations []Violation
}

// Match holds a live call to the rules for a recorded one. Label is the recorded call's label as the tape has it.
func (m *Matcher) Match(label string, recorded, live *tape.Call) Match {
	recordedField, _ := payloadOf(recorded)
	field, raw := payloadOf(live)
	if !m.HasRules() || raw == nil || field != recordedField {
		return Match{Call: live}
	}
	root := m.index.mark(recorded, label, m.Dir, func(*rule) {})
	if root == nil {
		return Match{Call: live}
	}
	x := &matching{
		renaming: newRenaming(m.Minted, recorded),
		window:   m.Clock.windowOf(live),
		path:     []any{field},
	}
	matched := x.value(root, parseJSON(raw, ""))
	// An id in an unexpected error may be that of something else, and must not be sent on.
	if recorded.From == tape.Server || recorded.Status == live.Status {
		m.Minted = x.minted
	}
	return Match{withPayload(live, matched), x.allowances, x.violations}
}

// A matching is the work on one call.
type matching struct {
	*renaming
	window     clock.Window
	path       []any
	allowances []Allowance
	violations []Violation
}

// value returns the live value's JSON, with the recorded values in its holes.
func (x *matching) value(recorded, live *node) []byte {
	switch {
	case !recorded.marks.below:
		return live.raw
	case recorded.isText() && len(recorded.marks.holes) == 1 && subst.IsPlaceholder(recorded.text):
		return x.wholeSecret(recorded, live)
	case recorded.kind != live.kind:
		return live.raw
	case recorded.kind == listNode:
		return x.list(recorded, live)
	case recorded.kind == objectNode:
		return x.object(recorded, live)
	}
	text := x.scalar(recorded, live)
	switch {
	case text != recorded.text && recorded.isWholeID():
		x.mintReshaped(recorded, live)
		return live.raw
	case text == live.text:
		return live.raw
	case text == recorded.text:
		x.mintWhole(recorded, live)
		return recorded.raw
	case live.kind == numberNode:
		return live.raw
	}
	return rawjson.Quote(text)
}

func (x *matching) wholeSecret(recorded, live *node) []byte {
	if !live.isText() || live.text == "" {
		return live.raw
	}
	x.mint(recorded.text, live.text, recorded.key)
	return recorded.raw
}

func (x *matching) scalar(recorded, live *node) string {
	switch {
	case recorded.inner != nil && live.inner != nil:
		end := live.inner.start + len(live.inner.raw)
		return live.text[:live.inner.start] + string(x.value(recorded.inner, live.inner)) + live.text[end:]
	case recorded.decoded != nil && recorded.decoded.marks.below && live.fromBase64() != nil:
		plain := rawjson.String(x.value(recorded.decoded, live.decoded))
		if plain == recorded.decoded.text {
			return recorded.text
		}
		return live.encoding.EncodeToString([]byte(plain))
	}
	return x.text(recorded, live)
}

func (x *matching) under(step any, recorded, live *node) []byte {
	x.path = append(x.path, step)
	matched := x.value(recorded, live)
	x.path = x.path[:len(x.path)-1]
	return matched
}

func (x *matching) list(recorded, live *node) []byte {
	rename := x.minted.Inverse()
	order := identity(len(live.children))
	partners := order
	switch {
	case len(recorded.marks.orders) > 0:
		partners = pairLists(recorded, live, rename).best()
		order = inRecordedOrder(partners, len(live.children))
	case !isInPlace(recorded, live, rename):
		partners = pairLists(recorded, live, rename).inPlaceUnlessMoved()
	}
	if !slices.IsSorted(order) {
		x.allow(recorded.marks.orders...)
	}
	members := make([][]byte, len(live.children))
	for j, child := range live.children {
		members[j] = child.raw
	}
	for i, partner := range partners {
		if partner != unpaired {
			members[partner] = x.under(i, recorded.children[i], live.children[partner])
		}
	}
	var edits []rawjson.Edit
	for place, j := range order {
		if !bytes.Equal(members[j], live.children[place].raw) {
			edits = append(edits, live.replacing(live.children[place], members[j]))
		}
	}
	return rawjson.Apply(live.raw, edits)
}

func (x *matching) object(recorded, live *node) []byte {
	var edits []rawjson.Edit
	partners := pairKeys(recorded, live, x.minted.Inverse())
	for _, i := range recorded.flatListsLast() {
		partner := partners[i]
		if partner == unpaired || !recorded.children[i].marks.below {
			continue
		}
		was, now := recorded.children[i], live.children[partner]
		name := x.under(was.name.text, was.name, now.name)
		edits = append(edits, live.replacing(now.name, name))
		if rawjson.String(name) == was.name.text {
			edits = append(edits, live.replacing(now, x.under(was.name.text, was, now)))
		}
	}
	slices.SortFunc(edits, func(a, b rawjson.Edit) int { return a.Start - b.Start })
	return rawjson.Apply(live.raw, edits)
}

// accepts reports whether a live value is what the rule of its hole says. If not, it notes why.
func (x *matching) accepts(h hole, recorded, live *node, value string) bool {
	was := recorded.text[h.Start:h.End]
	var why string
	switch s := h.rule.shape.(type) {
	case clock.Rule:
		if err := s.Check(was, value, x.window); err != nil {
			why = err.Error()
		} else if s.MayBeCarried() {
			x.mint(was, value, recorded.key)
		}
	case idShape:
		why = x.rename(s, was, value, nameOf(recorded, h.span))
	default:
		x.mint(was, value, recorded.key)
	}
	if why != "" {
		x.violate(Violation{Why: value + " " + why, IsUnchanged: value == was}, recorded, live)
	} else if value != was {
		x.allow(h.rule)
	}
	return why == ""
}

func (x *matching) allow(rules ...*rule) {
	for _, r := range rules {
		last := len(x.allowances) - 1
		if last < 0 || x.allowances[last].Rule != r.line || !slices.Equal(x.allowances[last].Path, x.path) {
			x.allowances = append(x.allowances, Allowance{slices.Clone(x.path), r.line})
		}
	}
}

func (x *matching) violate(v Violation, recorded, live *node) {
	// One long text may have thousands of holes, which often fail for one reason.
	if last := len(x.violations) - 1; last >= 0 && slices.Equal(x.violations[last].Path, x.path) {
		x.violations[last].IsUnchanged = x.violations[last].IsUnchanged || v.IsUnchanged
		return
	}
	v.Path = slices.Clone(x.path)
	v.Recorded = rawjson.Decode(recorded.raw)
	v.Live = rawjson.Decode(live.raw)
	x.violations = append(x.violations, v)
}
