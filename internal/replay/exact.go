package replay

import (
	"bytes"
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// exact finds the recordings of the same request. It tries the request as it is, then with
// moved paths translated back, then against placeholders, and last under the rules.
func (c *Client) exact(r request) ([]*entry, error) {
	if g := c.lookUp(r.Label, r.Params, r.modern); g != nil {
		c.noteRecordedPaths(g, r)
		return g.entriesFor(r.Params), nil
	}
	for _, s := range c.server.movedSessions {
		toRecorded := s.comparer.Table.Inverse()
		params := toRecorded.JSON(r.Params)
		if g := c.lookUp(toRecorded.Text(r.Label), params, r.modern); g != nil {
			return g.entriesFor(params), nil
		}
	}
	equals, err := c.search(r, false)
	if len(equals) > 0 || err != nil || !c.server.hasRules {
		return equals, err
	}
	return c.search(r, true)
}

// lookUp finds a request's group by hash, or returns nil.
func (c *Client) lookUp(label string, params []byte, modern bool) *group {
	key := groupKey{c.server.byLabel[label], compare.NewRequest(params).Hash(), modern}
	return c.server.groups[key]
}

// entriesFor prefers the recordings that lay out JSON text as params does, since
// a tool such as a formatter answers each layout differently.
func (g *group) entriesFor(params []byte) []*entry {
	if !g.mixedLayouts {
		return g.entries
	}
	_, layout := compare.NewRequest(params).HashAndLayout()
	same := slices.DeleteFunc(slices.Clone(g.entries), func(e *entry) bool { return e.layout != layout })
	if len(same) == 0 {
		return g.entries
	}
	return same
}

// noteRecordedPaths notices a client that sends the recorded paths, and so expects them in answers too.
func (c *Client) noteRecordedPaths(g *group, r request) {
	table := g.entries[0].session.comparer.Table
	if c.usesRecordedPaths || table.IsIdentity() {
		return
	}
	if bytes.Equal(table.JSON(r.Params), r.Params) {
		return // the request has no recorded path
	}
	hasCurrentPath := !bytes.Equal(table.Inverse().JSON(r.Params), r.Params)
	c.usesRecordedPaths = !hasCurrentPath
}

// search compares a request with the recordings that no hash can find: those
// with placeholders, or under the rules all that have its label.
func (c *Client) search(r request, underRules bool) ([]*entry, error) {
	var equals []*entry
	for _, index := range c.matchingLabels(r) {
		groups := index.wildcards
		if underRules {
			groups = index.groups
		}
		for _, g := range groups {
			entries, err := g.equalEntries(r, underRules)
			if err != nil {
				return nil, err
			}
			equals = append(equals, entries...)
		}
	}
	sortByStart(equals)
	return equals, nil
}

// matchingLabels returns the recorded labels that equal the request's, apart from moved paths and placeholders.
func (c *Client) matchingLabels(r request) []*labelIndex {
	labels := []string{r.Label}
	for _, s := range c.server.movedSessions {
		labels = append(labels, s.comparer.Table.Inverse().Text(r.Label))
	}
	for _, label := range c.server.wildcardLabels {
		if subst.Matches(label, r.Label) {
			labels = append(labels, label)
		}
	}
	var indexes []*labelIndex
	for _, label := range slices.Compact(labels) {
		if index := c.server.byLabel[label]; index != nil {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// equalEntries returns the entries that equal a request. It compares once
// for each session, since each has its own rules.
func (g *group) equalEntries(r request, underRules bool) ([]*entry, error) {
	if g.modern != r.modern {
		return nil, nil
	}
	var equals []*entry
	equalIn := map[*session]bool{}
	for _, e := range g.entries {
		if _, compared := equalIn[e.session]; !compared {
			_, changes, err := difference(e, r, underRules)
			if err != nil {
				return nil, err
			}
			equalIn[e.session] = len(changes) == 0
		}
		if equalIn[e.session] {
			equals = append(equals, e)
		}
	}
	return equals, nil
}

// difference returns a recorded call, and how a request differs from it. Unlike in a check,
// opaque values such as cursors count, because the client got them from this tape.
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
