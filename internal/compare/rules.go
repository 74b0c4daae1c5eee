package compare

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// A Rule is a rule with the place that it came from, so that a report can name it.
type Rule struct {
	tape.Rule
	// Key is that of --ignore-key. Unlike one in Ignore, it may hold a dot.
	Key string
	// From is a flag, a file, or a file and a line.
	From string
}

// RulesOn returns the rules on some lines of a file.
func RulesOn(file string, lines []*tape.Line) []Rule {
	var rules []Rule
	for _, line := range lines {
		rules = append(rules, Rule{Rule: *line.Rule, From: fmt.Sprintf("%s:%d", file, line.Number)}.split()...)
	}
	return rules
}

// split returns a rule for each key of a list, since one may be mistyped while the others match.
func (r Rule) split() []Rule {
	if r.String() == "" { // as after the comma of "a,"
		return nil
	}
	paths, _ := rawjson.DottedPaths(r.Ignore)
	if len(paths) < 2 {
		return []Rule{r}
	}
	var rules []Rule
	for _, steps := range paths {
		r.Ignore = strings.Join(steps, ".")
		rules = append(rules, r)
	}
	return rules
}

// String says what the rule is. Rules that are described alike count as the same.
func (r Rule) String() string {
	var parts []string
	add := func(kind, text string) {
		if text != "" {
			parts = append(parts, kind+" "+text)
		}
	}
	add("ignore-key", r.Key)
	add("ignore", r.Ignore)
	add("normalize", r.Normalize)
	add("carry", r.Carry)
	if r.Vary != "" {
		add("vary", vary.Describe(r.Rule))
	}
	return strings.Join(parts, "; ")
}

func (r Rule) addTo(rules filter.Rules) (filter.Rules, error) {
	if r.Key != "" {
		return rules.WithKey(r.Key), nil
	}
	return rules.With(r.Rule)
}

// Matcher returns a function that reports whether one of the comparer's rules finds anything in some calls.
// A call may be nil. It is decoded once, and only if a rule is asked about.
func (c *Comparer) Matcher(calls ...*tape.Call) func(Rule) bool {
	var matchers []func(filter.Rules) bool
	for _, call := range calls {
		if call != nil {
			matchers = append(matchers, c.Rules.Matcher(call))
		}
	}
	varying := sync.OnceValue(func() map[tape.Rule]bool { return c.Varying.RulesFor(calls...) })
	return func(rule Rule) bool {
		if rule.Vary != "" {
			return varying()[rule.Rule]
		}
		alone, _ := rule.addTo(filter.Rules{}) // it was compiled for the comparer
		return slices.ContainsFunc(matchers, func(matches func(filter.Rules) bool) bool { return matches(alone) })
	}
}

// A NamedRule is a rule as a report shows it, with its secrets hidden.
type NamedRule struct {
	Rule string `json:"rule"`
	// From has each flag, file or line that gives the rule.
	From []string `json:"from"`
}

// NameRules names each rule once, with all the places that give it.
func NameRules(rules []Rule, hide func(string) string) []NamedRule {
	var named []NamedRule
	indexes := map[string]int{}
	isListed := map[[2]string]bool{}
	for _, rule := range rules {
		text := rule.String()
		if _, isKnown := indexes[text]; !isKnown {
			indexes[text] = len(named)
			named = append(named, NamedRule{Rule: hide(text)})
		}
		if place := [2]string{text, rule.From}; !isListed[place] {
			isListed[place] = true
			named[indexes[text]].From = append(named[indexes[text]].From, rule.From)
		}
	}
	return named
}

// Describe returns the rule and where it is from. Quote makes a text fit for the report.
func (r NamedRule) Describe(quote func(string) string) string {
	const placesShown = 2
	places := strings.Join(r.From[:min(len(r.From), placesShown)], ", ")
	more := ""
	if len(r.From) > placesShown {
		more = " and " + term.Count(len(r.From)-placesShown, "more place")
	}
	return fmt.Sprintf("%s (from %s%s)", quote(r.Rule), quote(places), more)
}

// Unused returns the warning for a rule that matches nothing.
func (r NamedRule) Unused(quote func(string) string) string {
	return "this rule matches nothing: " + r.Describe(quote)
}
