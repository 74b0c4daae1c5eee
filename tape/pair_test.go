package tape_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// pair returns the calls of a transcript in the order that they end.
func pair(t *testing.T, transcript string) []*tape.Call {
	t.Helper()
	var calls []*tape.Call
	pairer := tape.Pairer{KeepRelated: true, OnEnd: func(call *tape.Call) { calls = append(calls, call) }}
	for _, line := range linesOf(t, testkit.Tape(transcript)) {
		pairer.Add(line)
	}
	pairer.Close()
	return calls
}

// summary describes calls as in "2 b: ok, part of 1, with line 3; 1 a: ok".
func summary(calls []*tape.Call) string {
	var all []string
	for _, call := range calls {
		text := fmt.Sprintf("%d %s: %s", call.N, call.Label, call.Status)
		if call.Parent != 0 {
			text += fmt.Sprintf(", part of %d", call.Parent)
		}
		for _, part := range call.Related {
			text += fmt.Sprintf(", with line %d", part.Line.Number)
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

var pairings = []struct{ name, transcript, want string }{
	{"answers in any order", `
		> {"id":1,"method":"a"}
		> {"id":2,"method":"tools/call","params":{"name":"b"}}
		< {"id":2,"result":{"isError":true}}
		< {"id":1.0,"error":{"code":1}}`,
		"2 tools/call b: tool error; 1 a: error"},
	{"a string id is not a number id", `
		> {"id":1,"method":"a"}
		> {"id":"1","method":"b"}
		< {"id":"1","result":{}}`,
		"2 b: ok; 1 a: no answer"},
	{"a batch", `
		> [{"id":1,"method":"a"},{"id":2,"method":"b"}]
		< [{"id":2,"result":{}},{"id":1,"result":{}}]`,
		"2 b: ok; 1 a: ok"},
	{"each direction has its own ids", `
		> {"id":1,"method":"a"}
		< {"id":1,"method":"roots/list"}
		> {"id":1,"result":{}}
		< {"id":1,"result":{}}`,
		"2 roots/list: ok, part of 1; 1 a: ok, with line 2"},
	{"each session has its own ids, and its end ends its calls", `
		{"session":"x","from":"client","msg":{"id":1,"method":"a"}}
		{"session":"y","from":"client","msg":{"id":1,"method":"b"}}
		{"session":"x","exit":1}
		{"session":"y","from":"server","msg":{"id":1,"result":{}}}`,
		"1 a: no answer; 2 b: ok"},
	{"a late answer does not undo a cancellation", `
		> {"id":1,"method":"a"}
		> {"method":"notifications/cancelled","params":{"requestId":1}}
		< {"id":1,"result":{}}`,
		"1 a: cancelled, with line 2"},
	{"the id of a cancelled call is used again", `
		> {"id":1,"method":"a"}
		> {"method":"notifications/cancelled","params":{"requestId":1}}
		> {"id":1,"method":"b"}
		< {"id":1,"result":{}}`,
		"1 a: cancelled, with line 2; 2 b: ok"},
	{"a retry is part of the call that asked for input", `
		> {"id":1,"method":"a"}
		< {"id":1,"result":{"resultType":"input_required"}}
		> {"id":2,"method":"a","params":{"requestState":"s"}}
		< {"id":2,"result":{}}`,
		"1 a: input required; 2 a: ok, part of 1"},
	{"a subscription stays open", `
		> {"id":1,"method":"subscriptions/listen"}
		< {"method":"notifications/subscriptions/acknowledged",` +
		`"params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}
		< {"method":"notifications/tools/list_changed"}`,
		"1 subscriptions/listen: open, with line 2"},
	{"progress goes to the call with its token", `
		> {"id":1,"method":"a"}
		> {"id":2,"method":"b","params":{"_meta":{"progressToken":"p"}}}
		> {"id":3,"method":"c"}
		< {"method":"notifications/progress","params":{"progressToken":"p"}}
		< {"id":1,"result":{}}`,
		"1 a: ok; 2 b: no answer, with line 4; 3 c: no answer"},
	{"logs go to the call that is answered next, in order", `
		> {"id":1,"method":"a"}
		> {"id":2,"method":"b"}
		< {"method":"notifications/message"}
		> {"id":3,"method":"c"}
		< {"method":"notifications/message"}
		< {"id":1,"result":{}}`,
		"1 a: ok, with line 3, with line 5; 2 b: no answer; 3 c: no answer"},
	{"a call that finished did not need the server's unanswered request", `
		> {"id":1,"method":"a"}
		> {"id":2,"method":"b"}
		< {"id":9,"method":"roots/list"}
		< {"id":2,"result":{}}`,
		"2 b: ok; 1 a: no answer, with line 3; 3 roots/list: no answer, part of 1"},
	{"over HTTP the exchange decides", `
		{"from":"client","http":{"exchange":1},"msg":{"id":1,"method":"a"}}
		{"from":"client","http":{"exchange":2},"msg":{"id":1,"method":"b"}}
		{"from":"server","http":{"exchange":1},"msg":{"method":"notifications/message"}}
		{"from":"server","http":{"exchange":2},"msg":{"id":1,"result":{}}}
		{"from":"server","http":{"exchange":1},"msg":{"id":null,"error":{"code":1}}}`,
		"2 b: ok; 1 a: error, with line 3"},
	{"an HTTP failure is an error", `
		{"from":"client","http":{"exchange":1},"msg":{"id":1,"method":"a"}}
		{"from":"client","http":{"exchange":2},"msg":{"id":2,"method":"b"}}
		{"from":"server","http":{"exchange":2,"status":401}}`,
		"2 b: error; 1 a: no answer"},
	{"hanging up cancels only a modern call", `
		{"from":"client","http":{"exchange":1},"msg":{"id":1,"method":"a"}}
		{"from":"client","http":{"exchange":1,"closed":"client"}}
		{"from":"client","http":{"exchange":2},"msg":{"id":2,"method":"b",` +
		`"params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}}
		{"from":"client","http":{"exchange":2,"closed":"client"}}`,
		"2 b: cancelled, with line 4; 1 a: no answer"},
}

func TestPairer(t *testing.T) {
	for _, tt := range pairings {
		t.Run(tt.name, func(t *testing.T) {
			testkit.Equal(t, summary(pair(t, tt.transcript)), tt.want)
		})
	}
}

func TestPairerLabelsNewLines(t *testing.T) {
	var pairer tape.Pairer
	for i, tt := range []struct {
		from      tape.Side
		msg, want string
	}{
		{tape.Client, `[{"id":1,"method":"a"},{"method":"b"}]`, `"from":"client","label":"a, b","msg"`},
		{tape.Server, `{"id":1,"result":{}}`, `"from":"server","label":"a","status":"ok","latency_ms":1.5,"msg"`},
	} {
		at := start.Add(time.Duration(i) * 1500 * time.Microsecond)
		line := tape.NewLine(nil, at, tt.from, []byte(tt.msg))
		pairer.Add(line)
		testkit.Matches(t, string(line.Bytes()), regexp.QuoteMeta(tt.want))
	}
}

func TestCallsInFlight(t *testing.T) {
	lines := linesOf(t, testkit.Tape(`
		> {"id":1,"method":"answered"}
		> {"id":2,"method":"older"}
		> {"id":3,"method":"cancelled"}
		> {"id":2,"method":"newer"}
		< {"id":4,"method":"roots/list"}
		< {"id":1,"result":{}}
		> {"method":"notifications/cancelled","params":{"requestId":3}}`))
	var pairer tape.Pairer
	for _, line := range lines {
		pairer.Add(line)
	}
	session := lines[0].Session
	testkit.Equal(t, testkit.Outline(slices.Collect(pairer.InFlight(session))), "older: no answer\nnewer: no answer")
	for id, want := range map[string]string{`1`: "", `2`: "newer", `2.0`: "newer", `"2"`: "", `3`: "", `4`: ""} {
		got := ""
		if call := pairer.FindInFlight(session, []byte(id)); call != nil {
			got = call.Method
		}
		if got != want {
			t.Errorf("FindInFlight(%s) = %q, want %q", id, got, want)
		}
	}

	pairer.Close()
	testkit.Equal(t, len(slices.Collect(pairer.InFlight(session))), 0)
	testkit.Equal(t, pairer.FindInFlight(session, []byte(`2`)), nil)
}

func TestStatus(t *testing.T) {
	for _, tt := range []struct {
		status              tape.Status
		isError, isAnswered bool
	}{
		{tape.OK, false, true},
		{tape.InputRequired, false, true},
		{tape.Failed, true, true},
		{tape.ToolError, true, true},
		{tape.Cancelled, false, false},
		{tape.Open, false, false},
		{tape.NoAnswer, false, false},
	} {
		t.Run(string(tt.status), func(t *testing.T) {
			testkit.Equal(t, tt.status.IsError(), tt.isError)
			testkit.Equal(t, tt.status.IsAnswered(), tt.isAnswered)
		})
	}
}
