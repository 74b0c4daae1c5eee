package compare

import (
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// Match returns the new call with the old values wherever a vary rule holds, and notes the ids that it minted.
func (c *Comparer) Match(old, fresh *tape.Call) *tape.Call {
	if !c.Varying.HasRules() {
		return fresh
	}
	matched, _ := c.Varying.Match(old.Label, c.Translate(old), fresh)
	return matched
}

// compareVarying is compare under the vary rules. It notes no ids, since the two calls may turn out not to be a pair.
func (c *Comparer) compareVarying(old, translated, fresh *tape.Call, plain func(fresh *tape.Call) ([]Change, error)) ([]Change, error) {
	matcher := c.Varying
	matched, violations := matcher.Match(old.Label, translated, fresh)
	changes, err := plain(matched)
	if err != nil || len(violations) == 0 {
		return changes, err
	}
	_, ignored, err := c.View(translated)
	return c.withViolations(changes, violations, ignored), err
}

// withViolations says of each change why its rule did not hold, and adds one for a value that should have changed.
func (c *Comparer) withViolations(changes []Change, violations []vary.Violation, ignored [][]any) []Change {
	byPath := map[string]int{}
	for i, change := range changes {
		byPath[change.Path.String()] = i
	}
	for _, v := range violations {
		i, isListed := byPath[Path(v.Path).String()]
		switch {
		case isListed:
			changes[i].Why = v.Why
		case v.IsUnchanged && !c.BothRecorded && !c.Ignores(v.Path, ignored):
			changes = append(changes, Change{Path: v.Path, Old: v.Recorded, New: v.Live, Why: v.Why})
		}
	}
	return changes
}
