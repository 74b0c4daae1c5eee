package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

const (
	labelledRequest = `{"from":"client","label":"tools/call a","http":{"exchange":1,"headers":{"mcp-name":"a"}},` +
		`"msg":{"id":1,"method":"tools/call","params":{"name":"a"}}}` + "\n"
	labelledCall = labelledRequest +
		`{"from":"server","label":"tools/call a","status":"error","http":{"exchange":1,"status":404},"msg":{"id":1,"error":{"code":1}}}`
)

func edited(t *testing.T, transcript, edit string) (string, int, error) {
	var out strings.Builder
	excerpt := &input.Excerpt{Edit: compile(t, edit), Write: tape.NewWriter(&out).Write}
	err := testkit.Open(t, transcript).Read(excerpt.Handler())
	return out.String(), excerpt.Edited, err
}

func TestAnEditKeepsItsLinesTrue(t *testing.T) {
	const batch = `{"from":"client","label":"tools/call a, ping",` +
		`"msg":[{"id":1,"method":"tools/call","params":{"name":"a"}},{"id":2,"method":"ping"}]}
		{"from":"server","label":"tools/call a, ping","msg":[{"id":1,"result":{}},{"id":2,"result":{}}]}`
	const refused = labelledRequest + `{"from":"server","label":"tools/call a","http":{"exchange":1,"status":503},"text":"busy"}`
	const rename, answer = `select(.name == "a") | .params.name = "b"`, `.result = {}`
	const answered = `"label":"tools/call a","status":"ok","http":{"exchange":1,"status":200},"msg":.*"result":{}`
	for _, test := range []struct{ name, tape, edit, want string }{
		{"a new name", labelledCall, rename, `"tools/call b".*"mcp-name":"b".*\n.*"tools/call b"`},
		{"a new name in a batch", batch, rename, `"tools/call b, ping".*\n.*"tools/call b, ping"`},
		{"a result for an error", labelledCall, answer, answered},
		{"a result for an HTTP status", refused, answer, answered + `}}\n\z`},
		{"a result for no answer", labelledRequest, answer, answered},
	} {
		t.Run(test.name, func(t *testing.T) {
			out, count, err := edited(t, test.tape, test.edit)
			testkit.Must(t, err)
			testkit.Matches(t, out, test.want)
			testkit.Equal(t, count, 1)
		})
	}
}

func TestAnEditThatCannotBeWrittenIsRefused(t *testing.T) {
	for edit, want := range map[string]string{
		`.error = "down"`:                      "must have a whole number as its code",
		`.error = {code: "x", message: "m"}`:   "must have a whole number as its code",
		`.error = {code: 2}`:                   "and a text as its message",
		`del(.error)`:                          "needs a .result or an .error",
		`.result = "fine"`:                     ".result must be an object",
		`.params.name = 7`:                     "needs the name or URI",
		`.params = 5`:                          ".params must be an object",
		`.result = {} | .error.message = "m"`:  "sets both",
		`.latency_ms = 2000`:                   "changes .latency_ms",
		`.server = "other"`:                    "changes .server",
		`.arguments = {}`:                      "changes .arguments",
		`.params.name = ("first", "second")`:   "several different calls",
		`.time = "2026-01-01T00:00:00.000000"`: "changes .time",
	} {
		_, _, err := edited(t, labelledCall, edit)
		testkit.Matches(t, fmt.Sprint(err), want)
	}
}
