package compare

import (
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// Match returns the new call with the old values wherever a vary rule holds, and notes the ids that it minted.
func (c *Comparer) Match(old, fresh *tape.Call) vary.Match {
	if !c.Varying.HasRules() {
		return vary.Match{Call: fresh}
	}
	return c.Varying.Match(old.Label, c.Translate(old), fresh)
}

// WithOldValues returns the new call with the old ids wherever they stand, and the old values wherever a rule holds.
func (c *Comparer) WithOldValues(old, fresh *tape.Call) *tape.Call {
	back := Comparer{Table: c.Varying.Minted.Inverse()}
	renamed := *c
	renamed.Varying.Minted = subst.Table{}
	return renamed.Match(old, back.Translate(fresh)).Call
}

// compareVarying applies the vary rules before a plain comparison. It notes no ids, since the calls may not be a pair.
func (c *Comparer) compareVarying(old, translated, fresh *tape.Call, plain func(*tape.Call) ([]Change, error)) ([]Change, error) {
	matcher := c.Varying
	match := matcher.Match(old.Label, translated, fresh)
	changes, err := plain(match.Call)
	if err != nil || len(match.Violations) == 0 {
		return changes, err
	}
	_, ignored, err := c.View(translated)
	return c.withViolations(changes, match.Violations, ignored), err
}

// withViolations says of each change why its rule did not hold, and adds one for a value that should have
// changed, or that the plain comparison does not see.
func (c *Comparer) withViolations(changes []Change, violations []vary.Violation, ignored [][]any) []Change {
	byPath := map[string]int{}
	for i, change := range changes {
		byPath[change.Path.String()] = i
	}
	for _, v := range violations {
		path := Path(v.Path).String()
		i, isListed := byPath[path]
		isBlanked := path == ".params."+mcp.ElicitationID
		shouldHaveChanged := v.IsUnchanged && !c.BothRecorded
		switch {
		case isListed:
			changes[i].Why = v.Why
		case (isBlanked || shouldHaveChanged) && !c.Ignores(v.Path, ignored):
			changes = append(changes, Change{Path: v.Path, Old: v.Recorded, New: v.Live, Why: v.Why})
		}
	}
	return changes
}
