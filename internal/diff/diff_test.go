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
