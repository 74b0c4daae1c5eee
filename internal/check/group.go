package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/mcptape/mcptape/internal/drive"
)

// A place is one call of one session.
type place struct {
	session *Session
	verdict *Verdict
}

// describe names the place. Quote makes the tape's name safe to print.
func (p place) describe(quote func(string) string) string {
	if p.verdict.Call == 0 {
		return quote(p.session.Tape)
	}
	return fmt.Sprintf("call %d of %s", p.verdict.Call, quote(p.session.Tape))
}

// A group is the calls with one label that failed or changed in the same way. A report shows the first in full.
type group struct{ places []place }

func (g *group) first() *Verdict { return g.places[0].verdict }

// groups are in the order of their first calls.
type groups struct {
	all   []*group
	byKey map[[sha256.Size]byte]*group
}

// addCalls puts each notable call of a session into its group. A call that was not run is no finding of its own.
func (gs *groups) addCalls(s *Session) {
	if gs.byKey == nil {
		gs.byKey = map[[sha256.Size]byte]*group{}
	}
	for _, v := range s.Calls {
		if !v.isNotable() || v.result.Problem == drive.NotSent {
			continue
		}
		key := v.groupKey()
		if gs.byKey[key] == nil {
			gs.byKey[key] = &group{}
			gs.all = append(gs.all, gs.byKey[key])
		}
		v.group = gs.byKey[key]
		v.group.places = append(v.group.places, place{s, v})
	}
}

func (v *Verdict) groupKey() [sha256.Size]byte {
	text := fmt.Appendf(nil, "%s %q %s %q", v.From, v.Label, v.Outcome, cmp.Or(v.wording, v.Reason))
	for _, detail := range v.Details {
		text = fmt.Appendf(text, "\n%q %q %s\n%s", detail.Path, detail.Note, detail.Old, detail.New)
	}
	return sha256.Sum256(text)
}
