package replay

import (
	"bytes"
	"cmp"

	"github.com/mcptape/mcptape/internal/compare"
)

// exact finds the recordings of the same request. It tries the request as it is, then with
// moved paths translated, then against placeholders, and last under the rules.
func (c *Client) exact(r request) ([]group, error) {
	s := c.server
	if g := s.lookUp(r.topic(), r.Params); len(g) > 0 {
		c.noteRecordedPaths(g[0].session.dir, r)
		return []group{s.withLayoutOf(g, r.Params)}, nil
	}
	first := withCurrentPaths
	if len(s.movedDirs) == 1 {
		// Translating the request back saves reading the tape again.
		toRecorded := s.movedDirs[0].toRecorded
		params := toRecorded.JSON(r.Params)
		if g := s.lookUp(topic{toRecorded.Text(r.Label), r.modern}, params); len(g) > 0 {
			return []group{s.withLayoutOf(g, params)}, nil
		}
		first = byPatterns
	}
	for t := first; t < tierCount; t++ {
		if equals, err := s.equalIn(t, r); len(equals) > 0 || err != nil {
			return equals, err
		}
	}
	return nil, nil
}

// noteRecordedPaths notices a client that sends the recorded paths, and so expects them in answers too.
func (c *Client) noteRecordedPaths(dir *directory, r request) {
	if c.usesRecordedPaths || !dir.hasMoved {
		return
	}
	if bytes.Equal(dir.toCurrent.JSON(r.Params), r.Params) {
		return // the request has no recorded path
	}
	hasCurrentPath := !bytes.Equal(dir.toRecorded.JSON(r.Params), r.Params)
	c.usesRecordedPaths = !hasCurrentPath
}

// equalIn returns the recordings that equal a request in one tier.
func (s *Server) equalIn(t tier, r request) ([]group, error) {
	views, err := s.viewsFor(r, t)
	if err != nil {
		return nil, err
	}
	search := &equalSearch{live: r, compared: map[*entry]bool{}}
	for _, v := range views {
		search.view = v
		if err := cmp.Or(v.search(r, search), search.err); err != nil {
			return nil, err
		}
	}
	equals := search.mostPrecise()
	if len(equals) == 1 {
		equals[0] = s.withLayoutOf(equals[0], r.Params)
	}
	return equals, nil
}

// An equalSearch collects the groups in which a comparison finds no change.
type equalSearch struct {
	live     request
	view     *view
	compared map[*entry]bool
	equals   []equalGroup
	err      error
}

type equalGroup struct {
	group group
	compare.Precision
}

// mostPrecise leaves out a recording that is equal only through a placeholder, if another has the value itself.
func (s *equalSearch) mostPrecise() (groups []group) {
	var mostLiterals int32
	for _, equal := range s.equals {
		mostLiterals = max(mostLiterals, equal.Literals)
	}
	for _, equal := range s.equals {
		if !equal.HasWildcard || equal.Literals == mostLiterals {
			groups = append(groups, equal.group)
		}
	}
	return groups
}

func (s *equalSearch) Wants(d compare.Distance) bool { return d.Changes == 0 && s.err == nil }

func (s *equalSearch) Consider(numbers []int32, _ compare.Distance) {
	for _, number := range numbers {
		g := s.view.groups[number]
		if s.compared[g[0]] {
			continue
		}
		s.compared[g[0]] = true
		_, changes, err := s.view.difference(g[0], s.live)
		if err != nil {
			s.err = err
			return
		}
		if len(changes) == 0 {
			s.equals = append(s.equals, equalGroup{g, s.view.precisions[number]})
		}
	}
}

// withLayoutOf prefers the recordings that lay out JSON text as params does, since
// a tool such as a formatter answers each layout differently.
func (s *Server) withLayoutOf(g group, params []byte) group {
	if len(g) == 1 || g[0].extras().layout == 0 {
		return g
	}
	p := s.poolOf(g)
	if p.byLayout == nil {
		p.byLayout = map[uint64]group{}
		for _, e := range g {
			p.byLayout[e.extras().layout] = append(p.byLayout[e.extras().layout], e)
		}
	}
	_, layout := compare.NewRequest(params).HashAndLayout()
	if same := p.byLayout[layout]; same != nil {
		return same
	}
	return g
}
