package check

import (
	"maps"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A Report is the result of a whole check.
type Report struct {
	Passed   int        `json:"passed"`
	Failed   int        `json:"failed"`
	Skipped  int        `json:"skipped"`
	Updated  int        `json:"updated"`
	Sessions []*Session `json:"sessions"`
	// UncalledTools are those that the server lists and no tape calls.
	UncalledTools []string `json:"uncalled_tools"`
	// UnusedRules are those that match no call.
	UnusedRules []compare.NamedRule `json:"unused_rules,omitempty"`

	byTape map[*input.Tape][]*Session
	groups groups
}

func (r *Report) add(s *Session) {
	s.addEvidence()
	r.groups.addCalls(s)
	r.Sessions = append(r.Sessions, s)
	r.byTape[s.tape] = append(r.byTape[s.tape], s)
	for _, v := range s.Calls {
		switch v.Outcome {
		case Passed:
			r.Passed++
		case Failed:
			r.Failed++
		case Skipped:
			r.Skipped++
		case Updated:
			r.Updated++
		}
	}
}

// finish refuses a tape that could not have failed, and finds the uncalled tools.
func (r *Report) finish(tapes []*input.Tape) error {
	uncalled, compared := map[string]bool{}, map[*input.Tape]bool{}
	for _, s := range r.Sessions {
		for _, tool := range s.run.Tools {
			uncalled[tool] = true
		}
		if slices.ContainsFunc(s.Calls, func(v *Verdict) bool { return v.Outcome != Skipped }) {
			compared[s.tape] = true
		}
	}
	for _, t := range tapes {
		if !compared[t] {
			return drive.NoCallsError(t)
		}
		for _, s := range t.Sessions {
			for _, part := range s.Parts {
				if part.Role == tape.Request && part.Call.Method == mcp.CallTool {
					delete(uncalled, part.Call.Name)
				}
			}
		}
	}
	r.UncalledTools = append([]string{}, slices.Sorted(maps.Keys(uncalled))...)
	return nil
}
