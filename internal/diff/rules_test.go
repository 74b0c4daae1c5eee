package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func withRules(t *testing.T, rules ...tape.Rule) diff.Options {
	t.Helper()
	var options diff.Options
	for _, rule := range rules {
		testkit.Must(t, options.Settings.AddRule(compare.Rule{Rule: rule, From: "flag"}))
	}
	return options
}

func TestWhatARuleLetThroughIsNamed(t *testing.T) {
	answer := func(result string) string { return testkit.ToolCall(1, "t", `{}`, result) }
	minting := func(id, at string) string {
		return testkit.ToolCall(1, "create", `{}`, `{"id":"`+id+`"}`) +
			testkit.ToolCall(2, "get", `{"of":"`+id+`"}`, `{"text":"`+id+` at `+at+`"}`)
	}
	const blankTime, blankName = `.result.text |= sub("\\d+:\\d+"; "T")`, `.result.text |= sub("^[a-z]+"; "N")`
	for _, test := range []struct {
		name, a, b string
		rules      []tape.Rule
		want       []string
	}{
		{
			"only the key that hid something", answer(`{"at":1,"n":1}`), answer(`{"at":2,"n":1}`),
			[]tape.Rule{{Ignore: "at,n"}}, []string{"ignore at: 1 in 1, .result.at"},
		},
		{
			"beside a difference", answer(`{"at":1,"n":1}`), answer(`{"at":2,"n":2}`),
			[]tape.Rule{{Ignore: ".result.at"}}, []string{"ignore .result.at: 1 in 1, .result.at"},
		},
		{
			"in arguments that differ too",
			testkit.ToolCall(1, "t", `{"at":1,"q":1}`, `{}`), testkit.ToolCall(1, "t", `{"at":2,"q":2}`, `{}`),
			[]tape.Rule{{Ignore: "at"}}, []string{"ignore at: 1 in 1, .params.arguments.at"},
		},
		{
			"an order", answer(`{"l":[1,2]}`), answer(`{"l":[2,1]}`),
			[]tape.Rule{{Normalize: ".result.l |= sort"}}, []string{"normalize .result.l |= sort: 2 in 1, .result.l[0]"},
		},
		{
			"not a change that is reported in another form", answer(`{"text":"a b"}`), answer(`{"text":"a c"}`),
			[]tape.Rule{{Normalize: `.result.text |= split(" ")`}}, nil,
		},
		{
			"two rules that are both needed", answer(`{"text":"ann 9:30","n":1}`), answer(`{"text":"bob 9:31","n":1}`),
			[]tape.Rule{{Normalize: blankTime}, {Ignore: "n"}, {Normalize: blankName}},
			[]string{"normalize " + blankTime + ": 1 in 1, .result.text", "normalize " + blankName + ": 1 in 1, .result.text"},
		},
		{
			"a carried id, also in a later call", minting("abcdef-1", "9:30"), minting("abcdef-2", "9:31"),
			[]tape.Rule{{Carry: ".result.id"}, {Normalize: blankTime}},
			[]string{"carry .result.id: 3 in 2, .result.id", "normalize " + blankTime + ": 1 in 1, .result.text"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, l := range compareRuns(t, test.a, test.b, withRules(t, test.rules...)).LetThrough {
				got = append(got, fmt.Sprintf("%s: %d in %d, %s", l.Rule, l.Changes, l.Calls, l.Example.Path))
			}
			testkit.Equal(t, strings.Join(got, "\n"), strings.Join(test.want, "\n"))
		})
	}
}

func TestARuleThatOnlyOneSideHas(t *testing.T) {
	const shared = `{"ignore":"at"}` + "\n"
	a := shared + `{"ignore":"same"}` + testkit.ToolCall(1, "t", `{}`, `{"at":1,"total":1,"same":1}`)
	b := shared + `{"ignore":"total"}` + testkit.ToolCall(1, "t", `{}`, `{"at":2,"total":9,"same":1}`)
	var out strings.Builder
	compareRuns(t, a, b, diff.Options{}).Print(term.Screen{Writer: &out})
	testkit.Equal(t, out.String(), `a: stdin, 1 call
b: stdin, 1 call

let through: ignore at (from stdin:1)
  1 change in 1 call, such as call 1, tools/call t, at .result.at
let through: ignore total (from stdin:2), a rule that only b has
  1 change in 1 call, such as call 1, tools/call t, at .result.total
a rule that only a has: ignore same (from stdin:2)

identical
`)
}

func TestRulesThatDisagreeOnATimeLetNothingThrough(t *testing.T) {
	expiring := func(distance, at string) string {
		return `{"path":".result.at","vary":"time ` + distance + ` ±2m in UTC as iso"}` +
			testkit.ToolCall(1, "t", `{}`, `{"at":"`+at+`"}`)
	}
	inAWeek := expiring("now+7d", "2026-01-08T10:00:00Z")
	testkit.Equal(t, compareRuns(t, inAWeek, expiring("now+1d", "2026-03-02T11:00:00Z"), diff.Options{}).Identical, false)
	testkit.Equal(t, compareRuns(t, inAWeek, expiring("now+1mo or now+7d", "2026-03-08T11:00:00Z"), diff.Options{}).Identical, true)
}

func TestARuleIsUnusedOnlyIfNoCallMatches(t *testing.T) {
	shared := testkit.ToolCall(1, "t", `{}`, `{"inBoth":1}`)
	const second = "\n" + `{"tape":1,"session":"2"}` + "\n" + `{"ignore":"inBoth"}`
	a := shared + second + testkit.ToolCall(1, "u", `{}`, `{}`)
	b := shared + second + testkit.ToolCall(1, "u", `{}`, `{}`) + testkit.ToolCall(2, "v", `{"inB":1}`, `{}`)
	report := compareRuns(t, a, b, withRules(t, tape.Rule{Ignore: "inBoth,inB,typo"}))
	testkit.Equal(t, fmt.Sprint(report.UnusedRules), "[{ignore typo [flag]} {ignore inBoth [stdin:4]}]")
}

func TestWhatIsSaidOfRulesHasNoSecrets(t *testing.T) {
	run := func(count string) string {
		return testkit.ToolCall(1, "login", `{"password":"hunter2xyz"}`, `{"hunter2xyz":`+count+`}`)
	}
	options := withRules(t, tape.Rule{Ignore: ".result.hunter2xyz"}, tape.Rule{Ignore: ".error.hunter2xyz"})
	markdown := compareRuns(t, run("1"), run("2"), options).Markdown()
	testkit.Matches(t, markdown, `let through`, `matches nothing`)
	testkit.Lacks(t, markdown, `hunter2`)
}
