package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// maxCandidates bounds the search for the nearest recorded call.
const maxCandidates = 500

// A request is a live call, with what decides which recording fits it.
type request struct {
	*tape.Call
	modern  bool
	profile profile
}

// A match is the recording that answers a request.
type match struct {
	entry *entry
	// equals are all the recordings of that request, entry included.
	equals []*entry
}

// exact finds the recordings of the same request: by value, then with
// placeholders standing for values, then under the rules.
func (c *Client) exact(r request) ([]*entry, error) {
	if g := c.lookUp(r.Label, r.Params, r.modern); g != nil {
		c.noteVerbatim(g, r)
		return g.entriesFor(r.Params), nil
	}
	for _, s := range c.server.translators {
		back := s.comparer.Table.Inverse()
		params := back.JSON(r.Params)
		if g := c.lookUp(back.Text(r.Label), params, r.modern); g != nil {
			return g.entriesFor(params), nil
		}
	}
	equals, err := c.search(r, false)
	if len(equals) > 0 || err != nil || !c.server.hasRules {
		return equals, err
	}
	return c.search(r, true)
}

// search compares a request with the recordings that no hash can find: those
// with placeholders, or under the rules all that have its label.
func (c *Client) search(r request, underRules bool) ([]*entry, error) {
	var equals []*entry
	for _, index := range c.labelsLike(r) {
		groups := index.hidden
		if underRules {
			groups = index.groups
		}
		for _, g := range groups {
			entries, err := c.equalEntries(g, r, underRules)
			if err != nil {
				return nil, err
			}
			equals = append(equals, entries...)
		}
	}
	sortByStart(equals)
	return equals, nil
}

func sortByStart(entries []*entry) {
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.start, b.start) })
}

// entriesFor prefers the recordings that spell JSON text as params does, since
// a tool such as a formatter answers each spelling differently.
func (g *group) entriesFor(params []byte) []*entry {
	if !g.mixed {
		return g.entries
	}
	spelling := compare.NewRequest(params).Spelling()
	same := slices.DeleteFunc(slices.Clone(g.entries), func(e *entry) bool { return e.spelling != spelling })
	if len(same) == 0 {
		return g.entries
	}
	return same
}

func (c *Client) lookUp(label string, params []byte, modern bool) *group {
	return c.server.groups[groupKey{c.server.byLabel[label], compare.NewRequest(params).Hash(), modern}]
}

// noteVerbatim stops moving paths for a client that uses the recorded ones.
func (c *Client) noteVerbatim(g *group, r request) {
	if table := g.entries[0].session.comparer.Table; !c.verbatim && !table.IsIdentity() {
		c.verbatim = !bytes.Equal(table.JSON(r.Params), r.Params) && bytes.Equal(table.Inverse().JSON(r.Params), r.Params)
	}
}

// labelsLike returns the recorded labels that stand for the request's.
func (c *Client) labelsLike(r request) (indexes []*labelIndex) {
	labels := []string{r.Label}
	for _, s := range c.server.translators {
		labels = append(labels, s.comparer.Table.Inverse().Text(r.Label))
	}
	for _, label := range c.server.hiddenLabels {
		if subst.Matches(label, r.Label) {
			labels = append(labels, label)
		}
	}
	for _, label := range slices.Compact(labels) {
		if index := c.server.byLabel[label]; index != nil {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// equalEntries compares once for each session, since each has its own rules.
func (c *Client) equalEntries(g *group, r request, underRules bool) (equals []*entry, err error) {
	if g.key.modern != r.modern {
		return nil, nil
	}
	verdicts := map[*session]bool{}
	for _, e := range g.entries {
		if _, judged := verdicts[e.session]; !judged {
			_, changes, err := difference(e, r, underRules)
			if verdicts[e.session] = len(changes) == 0; err != nil {
				return nil, err
			}
		}
		if verdicts[e.session] {
			equals = append(equals, e)
		}
	}
	return equals, nil
}

// difference returns how a request differs from a recorded one. Unlike in a
// check, the opaque values count: this server is the one that minted them.
func difference(e *entry, r request, underRules bool) (*tape.Call, []compare.Change, error) {
	recorded, err := e.call.Load()
	if err != nil {
		return nil, nil, err
	}
	comparer := e.session.comparer
	if !underRules {
		comparer.Rules = filter.Rules{}
	}
	// A rule may look at the answer to select its call, and the live call has none yet.
	live := *r.Call
	live.Status = recorded.Status
	live.Result = recorded.Result
	live.Error = recorded.Error
	changes, err := comparer.Requests(recorded, &live)
	return recorded, append(changes, compare.OpaqueChanges(recorded, &live)...), err
}

// choose picks among equal requests: the session that fits what this client has
// sent, then the same version and capabilities, then the first not yet played.
func (c *Client) choose(equals []*entry, r request) *entry {
	if len(equals) > 1 && len(c.server.sessions) == 1 && len(c.server.profiles) <= 1 {
		// One kind of caller: a position is enough, however often the request repeats.
		position := c.positions[equals[0]]
		c.positions[equals[0]]++
		return equals[min(position, len(equals)-1)]
	}
	counted := map[*session]bool{}
	var best *entry
	var bestRank [4]int
	for _, e := range equals {
		if !counted[e.session] {
			counted[e.session] = true
			c.fit[e.session]++
		}
		rank := [4]int{c.fit[e.session], count(e.profile.version == r.profile.version), count(c.sameCapabilities(e.profile, r)), count(!c.played[e])}
		if order := slices.Compare(rank[:], bestRank[:]); best == nil || order > 0 || (order == 0 && c.played[e]) {
			best, bestRank = e, rank
		}
	}
	c.played[best] = true
	return best
}

func (c *Client) sameCapabilities(p *profile, r request) bool {
	return bytes.Equal(p.capabilities, r.profile.capabilities) || rawjson.Hash(p.capabilities) == rawjson.Hash(r.profile.capabilities)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A nearMiss is a recorded call with the same label and other params.
type nearMiss struct {
	group   *group
	call    *tape.Call
	changes []compare.Change
}

// differsInState reports whether the requests differ in a cursor, a task, a
// requestState or the like. The recorded answer is then about something else.
func (n nearMiss) differsInState() bool {
	return slices.ContainsFunc(n.changes, func(change compare.Change) bool {
		if len(change.Path) < 2 {
			return false
		}
		key, _ := change.Path[1].(string)
		return mcp.IsStateParam(key)
	})
}

func (n nearMiss) String() string {
	where := n.changes[0].Path.String()
	if len(n.changes) > 1 {
		where += fmt.Sprintf(" and %d more", len(n.changes)-1)
	}
	return fmt.Sprintf("call %d (%s), which differs at %s", n.call.N, n.call.Label, where)
}

// nearest returns the most similar recorded call with the request's label, if any.
func (c *Client) nearest(r request) (best *nearMiss, err error) {
	var bestRank [4]int
	for _, index := range c.labelsLike(r) {
		for _, g := range index.groups[:min(len(index.groups), maxCandidates)] {
			n := nearMiss{group: g}
			if n.call, n.changes, err = difference(g.entries[0], r, true); err != nil {
				return nil, err
			}
			rank := [4]int{count(n.differsInState()), len(n.changes), count(n.call.Status.IsError()), c.loosely[g]}
			if g.key.modern == r.modern && len(n.changes) > 0 && (best == nil || slices.Compare(rank[:], bestRank[:]) < 0) {
				best, bestRank = &n, rank
			}
		}
	}
	return best, nil
}

// find returns the recording for a request, or else the error to answer with.
func (c *Client) find(r request) (match, []byte) {
	equals, err := c.exact(r)
	if len(equals) > 0 {
		return match{c.choose(equals, r), equals}, nil
	}
	var near *nearMiss
	if err == nil {
		near, err = c.nearest(r)
	}
	switch {
	case err != nil:
		return match{}, c.miss(r, mcp.CodeInternal, err.Error())
	case near == nil:
		return match{}, c.missOfLabel(r)
	case c.server.Strict || near.differsInState():
		return match{}, c.miss(r, mcp.CodeInvalidParams, "these params are not on the tape; the nearest is "+near.String())
	}
	c.server.Warnf("%s: no exact match; answering from %s", r.Label, near)
	entries := near.group.entries
	c.loosely[near.group]++
	return match{entries[min(c.loosely[near.group], len(entries))-1], entries}, nil
}

func (c *Client) missOfLabel(r request) []byte {
	var nearest *labelIndex
	var bestRank [2]int
	for _, label := range slices.Sorted(maps.Keys(c.server.byLabel)) {
		index := c.server.byLabel[label]
		rank := [2]int{count(index.method != r.Method), levenshtein.ComputeDistance(label[:min(len(label), 200)], r.Label[:min(len(r.Label), 200)])}
		if nearest == nil || slices.Compare(rank[:], bestRank[:]) < 0 {
			nearest, bestRank = index, rank
		}
	}
	code, path := mcp.CodeInvalidParams, ".params.name"
	if nearest.method != r.Method {
		code, path = mcp.CodeMethodNotFound, ".method"
	} else if strings.HasPrefix(r.Method, "resources/") {
		path = ".params.uri"
	}
	return c.miss(r, code, fmt.Sprintf("not on the tape; the nearest is %s, which differs at %s", nearest.label, path))
}

func (c *Client) miss(r request, code int, why string) []byte {
	c.server.misses.Add(1)
	c.server.Warnf("%s: %s", r.Label, why)
	var data any
	if r.Method == mcp.ReadResource {
		data = map[string]any{"uri": r.Name}
	}
	return mcp.NewError(r.ID, code, fmt.Sprintf("mcptape: %s: %s", r.Label, why), data)
}
