package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func compareRuns(t *testing.T, a, b string, options diff.Options) *diff.Report {
	t.Helper()
	runA, err := diff.Read(testkit.Open(t, a))
	testkit.Must(t, err)
	runB, err := diff.Read(testkit.Open(t, b))
	testkit.Must(t, err)
	report, err := diff.Compare(runA, runB, options)
	testkit.Must(t, err)
	return report
}

func TestDifferences(t *testing.T) {
	call := testkit.ToolCall
	a, b, c := call(1, "a", `{}`, `{}`), call(2, "b", `{}`, `{}`), call(3, "c", `{}`, `{}`)
	poll := func(id int, status string) string {
		return fmt.Sprintf("\n"+`> {"id":%[1]d,"method":"tasks/get","params":{"taskId":"t"}}
			< {"id":%[1]d,"result":{"status":%[2]q}}`, id, status)
	}
	overlapping := func(first, second string) string {
		return fmt.Sprintf(`> {"id":1,"method":%q}
			> {"id":2,"method":%q}
			< {"id":1,"result":{}}
			< {"id":2,"result":{}}`, first, second)
	}
	asking := func(question string) string {
		return `> {"id":1,"method":"m"}
			< {"id":1,"method":"elicitation/create","params":{"message":"` + question + `"}}
			> {"id":1,"result":{}}
			< {"id":1,"result":{}}`
	}
	const probe = `{"tape":1,"session":"probe"}
		> {"id":1,"method":"server/discover"}
		< {"id":1,"result":{}}
		{"tape":1,"session":"work"}`
	const failedProbe = `> {"id":9,"method":"server/discover"}
		< {"id":9,"error":{"code":-32601}}`
	const ping = `
		> {"id":8,"method":"ping"}
		< {"id":8,"result":{}}
		< {"id":8,"method":"ping"}`
	hello := func(version string) string {
		return `
			> {"id":0,"method":"initialize","params":{"protocolVersion":"` + version + `"}}
			< {"id":0,"result":{}}`
	}

	tests := []struct{ name, a, b, want string }{
		{"the same calls under other ids", a, call(7, "a", `{}`, `{}`), ""},
		{"one extra call", a + c, a + b + c, "2 only_in_b"},
		{"one call less", a + b + c, a + c, "2 only_in_a"},
		{"another tool", a + b, a + c, "2 different_call"},
		{"other arguments", a, call(1, "a", `{"x":1}`, `{}`), "1 different_arguments"},
		{"another result", a, call(1, "a", `{}`, `{"x":1}`), "1 different_result"},
		{"calls that overlapped swap places", overlapping("x", "y"), overlapping("y", "x"), ""},
		{"the server's own request", asking("Sure?"), asking("Really?"), "2 different_arguments"},
		{"a session of only a probe", probe + a, a, ""},
		{"a failed probe", failedProbe + a, a, ""},
		{"calls that did not overlap swap places", a + b, b + a, "1 only_in_a, 2 only_in_b"},
		{"pings from either side", a + b, a + ping + b, ""},
		{"another handshake", hello("1") + a, hello("2") + a, "1 different_arguments"},
		{"a handshake comes after the calls", hello("1") + a, hello("2") + b, "2 different_call, 1 different_arguments"},
		{"a handshake stands for no call", hello("1") + a, b + a, "1 only_in_b, 1 only_in_a"},
		{"more polls", poll(1, "completed"), poll(1, "working") + poll(2, "working") + poll(3, "completed"), ""},
		{
			"another checkout",
			`{"tape":1,"cwd":"/home/one"}` + call(1, "a", `{"p":"/home/one/f"}`, `{}`),
			`{"tape":1,"cwd":"/ci/two"}` + call(1, "a", `{"p":"/ci/two/f"}`, `{}`), "",
		},
		{
			"a rule helps to align",
			`{"ignore":"at"}` + call(1, "a", `{"at":1,"q":"x"}`, `{}`) + call(2, "a", `{"at":2,"q":"y"}`, `{}`),
			`{"ignore":"at"}` + call(1, "a", `{"at":3,"q":"y"}`, `{}`), "1 only_in_a",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, difference := range compareRuns(t, test.a, test.b, diff.Options{All: true}).Differences {
				got = append(got, fmt.Sprint(difference.Call, " ", difference.Kind))
			}
			testkit.Equal(t, strings.Join(got, ", "), test.want)
		})
	}
}

func TestTheFirstDivergenceIsNotTheHandshake(t *testing.T) {
	run := func(version string) string {
		return `> {"id":0,"method":"server/discover"}
			< {"id":0,"result":{"supportedVersions":["` + version + `"]}}` +
			testkit.ToolCall(1, "a", `{}`, `{"version":"`+version+`"}`)
	}
	report := compareRuns(t, run("1"), run("2"), diff.Options{Rows: true})
	testkit.Equal(t, report.Count, 2)
	testkit.Equal(t, len(report.Differences), 1)
	testkit.Equal(t, report.FirstDivergence.Call, 2)
	testkit.Equal(t, report.Rows[0].Kind, diff.DifferentResult)
	testkit.Equal(t, report.Rows[1].Difference, report.FirstDivergence)
}

func TestAnyNumberOfOverlappingCallsMaySwapPlaces(t *testing.T) {
	inFlightTogether := func(methods string) string {
		var requests, answers string
		for id, method := range methods {
			requests += fmt.Sprintf(`> {"id":%d,"method":"%c"}`+"\n", id, method)
			answers += fmt.Sprintf(`< {"id":%d,"result":{}}`+"\n", id)
		}
		return requests + answers
	}
	x, y := strings.Repeat("x", 50), strings.Repeat("y", 60)
	report := compareRuns(t, inFlightTogether(x+y), inFlightTogether(y+x), diff.Options{})
	testkit.Equal(t, report.Count, 0)
}

func TestASwapExcusesNoOtherChangeOfOrder(t *testing.T) {
	const rule = `{"ignore":"at"}`
	call := testkit.ToolCall
	first := call(1, "a", `{}`, `{}`) + call(2, "b", `{}`, `{}`)
	const slowStarts, slowEnds = "\n" + `> {"id":9,"method":"slow"}`, "\n" + `< {"id":9,"result":{}}`
	// The slow call may move past a and b, which it overlapped, but not past c.
	a := rule + slowStarts + first + slowEnds + call(3, "c", `{"at":1}`, `{}`)
	b := rule + first + call(3, "c", `{"at":2}`, `{}`) + slowStarts + slowEnds
	testkit.Equal(t, compareRuns(t, a, b, diff.Options{}).Count, 2)
}

func TestAReportShowsTheFirstDifferenceWithoutSecrets(t *testing.T) {
	run := func(greeting string) string {
		return testkit.ToolCall(1, "greet", `{"who":"me"}`, `{"text":"`+greeting+`"}`) +
			testkit.ToolCall(2, "login", `{"password":"hunter2"}`, `{"text":"`+greeting+`"}`)
	}
	var out strings.Builder
	compareRuns(t, run("hi"), run("hi hunter2"), diff.Options{}).Print(term.Screen{Writer: &out})
	testkit.Equal(t, out.String(), `a: stdin, 2 calls
b: stdin, 2 calls

call 1  tools/call greet: different result
  {"who":"me"}
  .result.text
    - "hi"
    + "hi [redacted:password]"

the first of 2 differences; --all lists them
`)
}

func TestARoughAlignmentGivesAHint(t *testing.T) {
	var repeated strings.Builder
	for id := range 2100 {
		repeated.WriteString(testkit.ToolCall(id+1, "poll", `{}`, `{}`))
	}
	moved := testkit.ToolCall(0, "moved", `{}`, `{}`)
	zeros := strings.Repeat("0,", 2100)
	for name, runs := range map[string][2]string{
		"calls":  {moved + repeated.String(), repeated.String() + moved},
		"a list": {testkit.ToolCall(1, "t", `{}`, `[1,`+zeros+`0]`), testkit.ToolCall(1, "t", `{}`, `[`+zeros+`1]`)},
	} {
		t.Run(name, func(t *testing.T) {
			var printed strings.Builder
			compareRuns(t, runs[0], runs[1], diff.Options{}).Print(term.Screen{Writer: &printed})
			testkit.Matches(t, printed.String(), `^hint: .* aligned in pieces`)
		})
	}
}
