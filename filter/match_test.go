package filter_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestMatcher(t *testing.T) {
	const result = `{"tags":["a","b"],"none":null,"words":"one two","text":"{\"meta\":{\"at\":1}}"}`
	call := testkit.Calls(t, testkit.ToolCall(1, "list", `{"q":1}`, result))[0]
	for rule, want := range map[tape.Rule]bool{
		{Ignore: "q"}:                    true,
		{Ignore: "meta.at"}:              true,
		{Ignore: "tags.*"}:               true,
		{Ignore: "other.at"}:             false,
		{Ignore: "id"}:                   false, // a key rule does not reach the call's own fields
		{Ignore: ".result.text.meta.at"}: true,
		{Ignore: ".result.none"}:         true,
		{Ignore: ".result.typo"}:         false,
		{Ignore: ".result.tags[2]"}:      false,

		{Normalize: `select(.name == "list") | (.result.tags | arrays) |= sort`}: true, // though they are in order
		{Normalize: `select(.name == "typo") | .result.tags |= sort`}:            false,
		{Normalize: `.result.typo = 0`}:                                          false,
		{Normalize: `.result.words |= gsub("one"; "1")`}:                         true,
		{Normalize: `.result.words |= gsub("ten"; "10")`}:                        false,
		{Normalize: `del(.result.tags[0])`}:                                      true,
		{Normalize: `del(.result.typo)`}:                                         false,
		{Normalize: `.result`}:                                                   true, // it is an error, which is told otherwise

		{Carry: ".result.text.meta.at"}: true,
		{Carry: ".result.typo"}:         false,
	} {
		rules := rulesOf(t, rule)
		if got := rules.Matcher(call)(rules); got != want {
			t.Errorf("%+v matches: %v", rule, got)
		}
	}
}

func TestARuleMayMatchWhatANormalizeRuleMade(t *testing.T) {
	call := testkit.Calls(t, testkit.ToolCall(1, "t", `{}`, `{"words":"one two"}`))[0]
	first := tape.Rule{Ignore: ".result.words[0]"}
	all := rulesOf(t, tape.Rule{Normalize: `.result.words |= split(" ")`}, first)
	testkit.Equal(t, all.Matcher(call)(rulesOf(t, first)), true)
}
