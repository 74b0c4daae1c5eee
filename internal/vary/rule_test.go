package vary_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

func TestABadRuleIsNamed(t *testing.T) {
	for want, rule := range map[string]tape.Rule{
		`"any" is no kind of rule`:       {Path: ".result", Vary: "any"},
		`the shape of an id is .* "\["`:  {Path: ".result", Vary: "id ["},
		`the shape of an id is .* "x\*"`: {Path: ".result", Vary: "id x*"},
		`"order of pages" is none of`:    {Path: ".result", Vary: "order of pages"},
		`path: "" is not made of keys`:   {Vary: "order"},
		`path: ".result\[0\]" is not`:    {Path: ".result[0]", Vary: "order"},
		`path: ".id" must start with`:    {Path: ".id", Vary: "order"},
		`nth: "0" is not a list`:         {Path: ".result", Vary: "order", Nth: "0"},
		`nth: "3-1" is not a list`:       {Path: ".result", Vary: "order", Nth: "3-1"},
	} {
		_, err := vary.Rules{}.With(rule)
		testkit.Matches(t, fmt.Sprint(err), want)
	}
}

// match returns what a rule makes of a live result, and what it finds wrong.
func match(t *testing.T, rule tape.Rule, recorded, live string) (vary.Matcher, vary.Match) {
	rules, err := vary.Rules{}.With(rule)
	testkit.Must(t, err)
	matcher := vary.NewMatcher(rules)
	matcher.Dir = "/srv/ab12"
	callWith := func(result string) *tape.Call { return testkit.Calls(t, testkit.ToolCall(1, "t", `{}`, result))[0] }
	found := matcher.Match("tools/call t", callWith(recorded), callWith(live))
	return matcher, found
}

func TestMatchPutsTheRecordedValuesBack(t *testing.T) {
	id := tape.Rule{Path: ".result.t", Vary: "id [0-9a-z]{4}"}
	for name, c := range map[string]struct {
		rule                 tape.Rule
		recorded, live, want string
	}{
		"other bytes stay": {
			tape.Rule{Path: `.result["a b"].id`, Vary: "id number"},
			`{"a b":"{\"id\": 7}"}`, `{"z": 1.0, "a b":"{\"n\": 2,  \"id\": 31}"}`, `{"z": 1.0, "a b":"{\"n\": 2,  \"id\": 7}"}`,
		},
		"the words around it change": {id, `{"t":"/i/aa11"}`, `{"t":"at /issue/bb22 now"}`, `{"t":"at /issue/aa11 now"}`},
		"a line is added":            {id, `{"t":"a aa11\nb bb22"}`, `{"t":"new\na cc33\nb dd44"}`, `{"t":"new\na aa11\nb bb22"}`},
		"another shape stays":        {id, `{"t":"a aa11"}`, `{"t":"a aa112"}`, `{"t":"a aa112"}`},
		"another type stays":         {tape.Rule{Path: ".result.t", Vary: "id number"}, `{"t":7}`, `{"t":"8"}`, `{"t":"8"}`},
		"another call's rule": {
			tape.Rule{Call: "tools/call u", Path: id.Path, Vary: id.Vary}, `{"t":"aa11"}`, `{"t":"bb22"}`, `{"t":"bb22"}`,
		},
		"the directory is not counted": {
			tape.Rule{Path: id.Path, Vary: id.Vary, Nth: "1"},
			`{"t":"/srv/ab12/aa11"}`, `{"t":"/srv/ab12/bb22"}`, `{"t":"/srv/ab12/aa11"}`,
		},
		"a member is added": {
			tape.Rule{Path: ".result.t", Vary: "order"}, `{"t":["a", "b"]}`, `{"t":["c", "b", "a"]}`, `{"t":["a", "b", "c"]}`,
		},
		"lines that end in CRLF": {
			tape.Rule{Path: ".result.t", Vary: "order of lines"}, `{"t":"a\r\nb"}`, `{"t":"b\r\na"}`, `{"t":"a\r\nb"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, found := match(t, c.rule, c.recorded, c.live)
			testkit.Equal(t, string(found.Result), c.want)
		})
	}
}

func TestARedactedValueIsCarried(t *testing.T) {
	rule := tape.Rule{Path: ".result.t", Vary: "secret"}
	for recorded, live := range map[string]string{
		`{"t":"[redacted:token]"}`:                  `{"t":"s3cr3t-7"}`,
		`{"t":"use [redacted:token] for one hour"}`: `{"t":"use s3cr3t-7 for one hour"}`,
	} {
		matcher, found := match(t, rule, recorded, live)
		testkit.Equal(t, string(found.Result), recorded)
		testkit.Equal(t, matcher.Minted.Text("Bearer [redacted:token]"), "Bearer s3cr3t-7")
	}
}

func TestAnIDInAnUnexpectedErrorIsNotCarried(t *testing.T) {
	rule := tape.Rule{Path: ".result.t", Vary: "id [0-9a-f]{8}"}
	matcher, _ := match(t, rule, `{"t":"made 0a1b2c3d"}`, `{"isError":true,"t":"same name as 99aa99aa"}`)
	testkit.Equal(t, matcher.Minted.Text("delete 0a1b2c3d"), "delete 0a1b2c3d")
}
