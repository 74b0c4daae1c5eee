package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// releasedReasons are how the reasons end that the first release gave to its normalize and carry rules.
var releasedReasons = []string{
	" differs between runs", " changes between runs", " follows the clock", " a later request sends it back",
}

// isLearned reports whether --learn wrote a rule, rather than the user.
func isLearned(line *tape.Line) bool {
	rule := line.Rule
	hasReleasedForm := strings.HasPrefix(strings.TrimLeft(rule.Normalize+rule.Carry, "("), "select(")
	hasReleasedReason := slices.ContainsFunc(releasedReasons, func(end string) bool { return strings.HasSuffix(rule.Reason, end) })
	return rule.Learned || (hasReleasedForm && hasReleasedReason)
}

func learnedRules(session *input.Session) []*tape.Line {
	return slices.DeleteFunc(slices.Clone(session.Rules), func(line *tape.Line) bool { return !isLearned(line) })
}

// replaceRules notes which learned rules leave the tape, and which go on it. Covered says for a rule's
// call whether the runs had each call of that name. If not, the earlier rules know more, and stay.
func (s *Session) replaceRules(earlier []*tape.Line, found []tape.Rule, covered map[string]bool) {
	coversAll := !slices.Contains(slices.Collect(maps.Values(covered)), false)
	isKept := map[string]bool{}
	for _, line := range earlier {
		isCovered, isOnTape := covered[line.Rule.Call]
		if coversAll || isCovered || (line.Rule.Call != "" && !isOnTape) {
			s.outdatedRules = append(s.outdatedRules, line)
		} else {
			isKept[line.Rule.Call] = true
		}
	}
	for _, rule := range found {
		if !isKept[rule.Call] {
			s.newRules = append(s.newRules, rule)
			rule.Reason = vary.Describe(rule)
			s.Learned = append(s.Learned, rule)
		}
	}
}
