package report_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func stableForm(t *testing.T, transcript string) string {
	t.Helper()
	var out strings.Builder
	stable := report.NewStable(tape.NewWriter(&out).Write)
	testkit.Must(t, testkit.Input(t, transcript).Lines(testkit.Stdin, stable.Write))
	testkit.Must(t, stable.Close())
	return out.String()
}

func TestStableRemovesWhatVaries(t *testing.T) {
	tests := []struct{ name, transcript, want string }{
		{"times, stderr, the command and the working directory", `
			{"time":"2026-03-01T09:30:00Z","session":"3f9a","tape":1,"command":["calc"],"cwd":"/home/dev/app"}
			{"time":"2026-03-01T09:30:01Z","session":"3f9a","from":"stderr","text":"ready"}
			{"time":"2026-03-01T09:30:02Z","session":"3f9a","from":"client","msg":{"id":1,"method":"pwd"}}
			{"session":"3f9a","from":"server","latency_ms":3,"msg":{"id":1,"result":{"file":"/home/dev/app/a"}}}`, `
			{"session":"1","tape":1,"cwd":"/mcptape/cwd"}
			{"session":"1","from":"client","msg":{"id":1,"method":"pwd"}}
			{"session":"1","from":"server","msg":{"id":1,"result":{"file":"/mcptape/cwd/a"}}}`},
		{"the URL, exchange numbers and empty responses", `
			{"session":"s","tape":1,"url":"http://localhost:4711/mcp"}
			{"session":"s","from":"client","http":{"exchange":8},"msg":{"method":"notifications/initialized"}}
			{"session":"s","from":"server","http":{"exchange":8,"status":202}}
			{"session":"s","from":"client","http":{"exchange":5},"msg":{"id":1,"method":"ping"}}
			{"session":"s","from":"server","http":{"exchange":5,"status":401}}`, `
			{"session":"1","tape":1}
			{"session":"1","from":"client","http":{"exchange":1},"msg":{"method":"notifications/initialized"}}
			{"session":"1","from":"client","http":{"exchange":2},"msg":{"id":1,"method":"ping"}}
			{"session":"1","from":"server","http":{"exchange":2,"status":401}}`},
		{"the interleaving of sessions", `
			{"session":"x","tape":1}
			{"session":"y","tape":1}
			{"session":"y","from":"client","msg":{"id":1,"method":"b"}}
			{"session":"y","exit":0}
			{"session":"x","from":"client","msg":{"id":1,"method":"a"}}`, `
			{"session":"1","tape":1}
			{"session":"1","from":"client","msg":{"id":1,"method":"a"}}
			{"session":"2","tape":1}
			{"session":"2","from":"client","msg":{"id":1,"method":"b"}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := stableForm(t, test.transcript)
			testkit.Equal(t, got, testkit.Tape(test.want))
			testkit.Equal(t, stableForm(t, got), got)
		})
	}
}

func TestStableOrder(t *testing.T) {
	tests := []struct {
		name, transcript string
		want             string // if empty, the order is unchanged
	}{
		{name: "calls one after another", transcript: `
			> {"id":0,"method":"initialize"}
			< {"id":0,"result":{}}
			> {"method":"notifications/initialized"}
			> {"id":1,"method":"a"}
			< {"id":1,"result":{}}
			< {"method":"notifications/tools/list_changed"}
			> {"id":2,"method":"b"}
			< {"id":2,"result":{}}`},
		{name: "overlapping calls are answered in the order of their requests", transcript: `
			> {"id":1,"method":"slow","params":{"_meta":{"progressToken":1}}}
			< {"method":"notifications/progress","params":{"progressToken":1}}
			> {"id":2,"method":"fast"}
			< {"id":2,"result":{}}
			< {"id":1,"result":{}}`, want: `
			> {"id":1,"method":"slow","params":{"_meta":{"progressToken":1}}}
			> {"id":2,"method":"fast"}
			< {"method":"notifications/progress","params":{"progressToken":1}}
			< {"id":1,"result":{}}
			< {"id":2,"result":{}}`},
		{name: "the server's requests, during a call and after it", transcript: `
			> {"id":1,"method":"a"}
			< {"id":7,"method":"roots/list"}
			> {"id":7,"result":{}}
			< {"id":1,"result":{}}
			< {"id":8,"method":"ping"}
			> {"id":8,"result":{}}`},
		{name: "a late answer to a cancelled call", transcript: `
			> {"id":1,"method":"a"}
			> {"method":"notifications/cancelled","params":{"requestId":1}}
			> {"id":2,"method":"b"}
			< {"id":2,"result":{}}
			< {"id":1,"result":{}}`},
		{name: "an answer without a request", transcript: `< {"id":1,"result":{}}`},
		{name: "a banner comes before the request that it raced with", transcript: `
			> {"id":1,"method":"a"}
			{"from":"server","text":"banner"}
			< {"id":1,"result":{}}`, want: `
			{"from":"server","text":"banner"}
			> {"id":1,"method":"a"}
			< {"id":1,"result":{}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := strings.ReplaceAll(stableForm(t, test.transcript), `,"session":"1"`, "")
			testkit.Equal(t, got, testkit.Tape(cmp.Or(test.want, test.transcript)))
		})
	}
}

func TestStableKeepsOnlyACrashAsAnEnd(t *testing.T) {
	tests := []struct {
		end  string
		kept bool
	}{
		{`"exit":0`, false},
		{`"exit":143`, false},
		{`"signal":"SIGTERM"`, false},
		{`"signal":"SIGKILL"`, false},
		{`"exit":3`, true},
		{`"signal":"SIGSEGV"`, true},
	}
	for _, test := range tests {
		t.Run(test.end, func(t *testing.T) {
			got := stableForm(t, `{"session":"s","tape":1}`+"\n"+`{"session":"s",`+test.end+`}`)
			testkit.Equal(t, strings.Contains(got, test.end), test.kept)
		})
	}
}
