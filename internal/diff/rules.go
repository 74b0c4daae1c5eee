package diff

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// A ruleLog notes what the rules and --allow let through in one comparison.
type ruleLog struct {
	given   []compare.Rule // each once
	audits  map[*compare.Comparer]*audit
	tallies []*tally
	byRule  map[tallyKey]*tally
	isGiven map[string]bool
}

// An audit follows the rules of two sessions that are compared.
type audit struct {
	*compare.Auditor
	// onlyIn has the side for each rule that only one of the sessions has.
	onlyIn map[string]string
}

type tallyKey struct{ rule, onlyIn string }

// A tally is what one rule, or one kind of --allow, let through.
type tally struct {
	tallyKey
	rules          []compare.Rule // the same rule from each place that gives it; nil for --allow
	calls, changes int
	// first is the first change, in the call with this number and label.
	first compare.Change
	call  int
	label string
}

func (t *tally) count(call *tape.Call, changes []compare.Change) {
	if t.calls == 0 {
		t.first = changes[0]
		t.call = call.N
		t.label = call.Label
	}
	t.calls++
	t.changes += len(changes)
}

func newRuleLog(given []compare.Rule) *ruleLog {
	l := &ruleLog{
		given:   distinct(given, nil),
		audits:  map[*compare.Comparer]*audit{},
		byRule:  map[tallyKey]*tally{},
		isGiven: textsOf(given),
	}
	l.addPlaces(given, nil)
	return l
}

func (l *ruleLog) tallyOf(key tallyKey) *tally {
	if l.byRule[key] == nil {
		l.byRule[key] = &tally{tallyKey: key}
		l.tallies = append(l.tallies, l.byRule[key])
	}
	return l.byRule[key]
}

// addPlaces notes where rules are from.
func (l *ruleLog) addPlaces(rules []compare.Rule, onlyIn map[string]string) {
	for _, rule := range rules {
		t := l.tallyOf(tallyKey{rule.String(), onlyIn[rule.String()]})
		t.rules = append(t.rules, rule)
	}
}

// startAudit notes the rules of a new comparer, and which of them only one of its sessions has.
func (l *ruleLog) startAudit(comparer *compare.Comparer, ofA, ofB []compare.Rule) {
	own := slices.Concat(ofB, ofA) // the order in which they apply
	if len(l.given)+len(own) == 0 {
		return
	}
	isInA, isInB := textsOf(ofA), textsOf(ofB)
	onlyIn := map[string]string{}
	for _, rule := range own {
		text := rule.String()
		switch {
		case l.isGiven[text]:
		case !isInB[text]:
			onlyIn[text] = "a"
		case !isInA[text]:
			onlyIn[text] = "b"
		}
	}
	l.addPlaces(slices.Concat(ofA, ofB), onlyIn)
	l.audits[comparer] = &audit{compare.NewAuditor(comparer, l.given, distinct(own, l.isGiven)), onlyIn}
}

// distinct returns each rule once, but not those whose text is among the known.
func distinct(rules []compare.Rule, isKnown map[string]bool) []compare.Rule {
	var kept []compare.Rule
	isKept := map[string]bool{}
	for _, rule := range rules {
		if text := rule.String(); !isKnown[text] && !isKept[text] {
			isKept[text] = true
			kept = append(kept, rule)
		}
	}
	return kept
}

func textsOf(rules []compare.Rule) map[string]bool {
	texts := map[string]bool{}
	for _, rule := range rules {
		texts[rule.String()] = true
	}
	return texts
}

// noteExcuses notes the changes in two calls that the rules kept from being reported.
func (l *ruleLog) noteExcuses(
	comparer *compare.Comparer, old, fresh *tape.Call, reported []compare.Change, comparison compare.Comparison,
) error {
	a := l.audits[comparer]
	if a == nil {
		return nil
	}
	excuses, err := a.Excuses(old, fresh, reported, comparison)
	for _, excuse := range excuses {
		text := excuse.Rule.String()
		l.tallyOf(tallyKey{text, a.onlyIn[text]}).count(old, excuse.Changes)
	}
	return err
}

// noteAllowed notes the changes in a call that --allow let pass.
func (l *ruleLog) noteAllowed(call *tape.Call, allow []compare.Impact, changes []compare.Change) {
	for _, allowed := range slices.Compact(slices.Sorted(slices.Values(allow))) {
		ofKind := slices.DeleteFunc(slices.Clone(changes), func(change compare.Change) bool {
			impact, _ := compare.Judge(change)
			return impact != allowed
		})
		if len(ofKind) > 0 {
			l.tallyOf(tallyKey{rule: "allow " + string(allowed)}).count(call, ofKind)
		}
	}
}

// isWorthTelling reports whether a report names the rule.
func (t *tally) isWorthTelling() bool { return t.calls > 0 || t.onlyIn != "" }

// addTo names the rule in a report.
func (t *tally) addTo(report *Report, hide func(string) string) {
	note := RuleNote{NamedRule: compare.NamedRule{Rule: t.rule, From: []string{"--allow"}}, OnlyIn: t.onlyIn}
	if t.rules != nil {
		note.NamedRule = compare.NameRules(t.rules, hide)[0]
	}
	if t.onlyIn != "" {
		report.OneSidedRules = append(report.OneSidedRules, note)
	}
	if t.calls == 0 {
		return
	}
	example := Example{Call: t.call, Label: hide(t.label), Path: hide(t.first.Path.String())}
	report.LetThrough = append(report.LetThrough, LetThrough{note, t.calls, t.changes, example})
}
