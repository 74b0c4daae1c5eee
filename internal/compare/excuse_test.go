package compare_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestAnAuditorNamesTheRulesThatHidAChange(t *testing.T) {
	var settings compare.Settings
	for _, rule := range []compare.Rule{
		{Key: "a.dotted.key"},
		{Key: "steady"},
		{Rule: tape.Rule{Carry: ".result.id"}},
		{Rule: tape.Rule{Normalize: `.result.text |= ascii_downcase`}},
	} {
		testkit.Must(t, settings.AddRule(rule))
	}
	comparer, err := settings.For(&tape.Session{}, nil, "", "")
	testkit.Must(t, err)
	auditor := compare.NewAuditor(&comparer, settings.Given, nil)

	callWith := func(result string) *tape.Call { return testkit.Calls(t, testkit.ToolCall(1, "t", `{}`, result))[0] }
	old := callWith(`{"a.dotted.key":1,"steady":1,"id":"ticket-1","text":"made ticket-1"}`)
	fresh := callWith(`{"a.dotted.key":2,"steady":1,"id":"ticket-2","text":"MADE ticket-2"}`)
	testkit.Must(t, comparer.Carry(old, fresh))
	excuses, err := auditor.Excuses(old, fresh, nil, func(c *compare.Comparer) ([]compare.Change, error) {
		return c.Answers(old, fresh)
	})
	testkit.Must(t, err)
	got := ""
	for _, excuse := range excuses {
		for _, change := range excuse.Changes {
			got += fmt.Sprintf("%s: %s\n", excuse.Rule, change.Path)
		}
	}
	testkit.Equal(t, got, `ignore-key a.dotted.key: .result["a.dotted.key"]
carry .result.id: .result.id
carry .result.id: .result.text
normalize .result.text |= ascii_downcase: .result.text
`)
}

func TestARuleOfManySessionsIsNamedOnce(t *testing.T) {
	var lines []*tape.Line
	for number := range 4 {
		lines = append(lines, &tape.Line{Number: number + 1, Rule: &tape.Rule{Ignore: "at"}})
	}
	named := compare.NameRules(compare.RulesOn("t", lines), term.Safe)
	testkit.Equal(t, len(named), 1)
	testkit.Equal(t, named[0].Unused(term.Safe), "this rule matches nothing: ignore at (from t:1, t:2 and 2 more places)")
}
