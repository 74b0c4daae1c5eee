package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

const (
	// maxCandidates bounds the search for the nearest recorded call.
	maxCandidates = 500
	// maxLabelBytes bounds the edit distance between labels, which takes quadratic time.
	maxLabelBytes = 200
)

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

// nearest returns the most similar recorded call with the request's label, or nil. It prefers
// the same state, then the fewest differences, then a success, then the least used.
func (c *Client) nearest(r request) (*nearMiss, error) {
	var best *nearMiss
	var bestRank [4]int
	for _, index := range c.matchingLabels(r) {
		for _, g := range index.groups[:min(len(index.groups), maxCandidates)] {
			call, changes, err := difference(g.entries[0], r, true)
			if err != nil {
				return nil, err
			}
			if g.modern != r.modern || len(changes) == 0 {
				continue
			}
			n := &nearMiss{group: g, call: call, changes: changes}
			rank := [4]int{oneIf(n.differsInState()), len(changes), oneIf(call.Status.IsError()), c.approximateUses[g]}
			if best == nil || slices.Compare(rank[:], bestRank[:]) < 0 {
				best = n
				bestRank = rank
			}
		}
	}
	return best, nil
}

// nearestLabel returns the recorded label that is most like the request's, preferring the same method.
func (s *Server) nearestLabel(r request) *labelIndex {
	var best *labelIndex
	var bestRank [2]int
	wanted := r.Label[:min(len(r.Label), maxLabelBytes)]
	for _, label := range slices.Sorted(maps.Keys(s.byLabel)) {
		index := s.byLabel[label]
		distance := levenshtein.ComputeDistance(label[:min(len(label), maxLabelBytes)], wanted)
		rank := [2]int{oneIf(index.method != r.Method), distance}
		if best == nil || slices.Compare(rank[:], bestRank[:]) < 0 {
			best = index
			bestRank = rank
		}
	}
	return best
}

// missUnknownLabel returns the error for a method, tool, prompt or resource that is not on the tape.
func (c *Client) missUnknownLabel(r request) []byte {
	nearest := c.server.nearestLabel(r)
	code := mcp.CodeInvalidParams
	path := ".params.name"
	switch {
	case nearest.method != r.Method:
		code = mcp.CodeMethodNotFound
		path = ".method"
	case strings.HasPrefix(r.Method, "resources/"):
		path = ".params.uri"
	}
	return c.miss(r, code, fmt.Sprintf("not on the tape; the nearest is %s, which differs at %s", nearest.label, path))
}
