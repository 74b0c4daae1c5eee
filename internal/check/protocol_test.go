package check_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// writes is what a scripted server writes: see testkit.Scripted.
type writes = map[string]string

const answerLine = testkit.Answer + "\n"

func writing(output writes) client.Target { return client.Target{Command: testkit.Scripted(output)} }

// recordABC returns a tape of the calls a, b and c.
func recordABC(t *testing.T, output writes) string {
	t.Helper()
	script, err := drive.ReadScript(testkit.Open(t, `
		{"method":"tools/call","params":{"name":"a"}}
		{"method":"tools/call","params":{"name":"b"}}
		{"method":"tools/call","params":{"name":"c"}}`))
	testkit.Must(t, err)
	var recorded strings.Builder
	player := &drive.Player{Target: writing(output), Timeout: time.Minute, Warnf: t.Errorf}
	_, err = player.Record(t.Context(), script, func() func(*tape.Line) {
		return func(line *tape.Line) { fmt.Fprintf(&recorded, "%s\n", line.Bytes()) }
	})
	testkit.Must(t, err)
	return recorded.String()
}

// formsOf returns a tape as it is, as a stable tape, and without the call b.
func formsOf(t *testing.T, recorded string) map[string]string {
	t.Helper()
	var stable, excerpt strings.Builder
	stabilizer := report.NewStable(tape.NewWriter(&stable).Write)
	testkit.Must(t, testkit.Input(t, recorded).Lines(testkit.Stdin, stabilizer.Write))
	testkit.Must(t, stabilizer.Close())

	in := testkit.Input(t, recorded)
	notB, err := filter.Compile(`.name != "b"`)
	testkit.Must(t, err)
	in.Select = []*filter.Expr{notB}
	testkit.Must(t, in.Lines(testkit.Stdin, tape.NewWriter(&excerpt).Write))
	return map[string]string{"timed": recorded, "stable": stable.String(), "narrowed": excerpt.String()}
}

func TestAProtocolErrorFailsOnlyIfTheTapeLacksIt(t *testing.T) {
	const twice = answerLine + answerLine
	tests := []struct {
		name   string
		output writes
		want   string
	}{
		{"a log line", writes{"a": "fetching\n" + answerLine}, `not JSON-RPC: "fetching" \(before the answer to call 2, tools/call a\)`},
		{"a banner", writes{"start": "ready\n"}, `"ready" \(before the answer to call 1, initialize\)`},
		{"a line at exit", writes{"exit": "bye"}, `"bye" \(after the last answer\)`},
		{"a line after each answer", writes{"a": answerLine + "done\n", "b": answerLine + "done\n", "c": answerLine + "done\n"}, `"done"`},
		{"a log line in JSON", writes{"a": `{"level":"info"}` + "\n" + answerLine}, `not JSON-RPC: \{"level":"info"\}`},
		{"a second answer", writes{"a": twice, "b": twice, "c": twice}, `answers id 1, for which no request is waiting`},
		{"an error without an id", writes{"a": `{"jsonrpc":"2.0","error":{"code":1,"message":"m"}}` + "\n" + answerLine}, `without the id`},
		{"no newline", writes{"c": testkit.Answer}, `with a newline: .*"id":3.*\n.*hint: write a newline`},
		{"no jsonrpc", writes{"a": `{"id":$ID,"result":{}}` + "\n"}, `lacks "jsonrpc": "2.0": \{"id":1,`},
		{"a secret", writes{"start": "ghp_" + strings.Repeat("a1B2", 9) + "\n"}, `"\[redacted:github-token\]"`},
	}
	clean := recordABC(t, nil)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			testkit.Matches(t, runCheck(t, writing(test.output), clean, check.Job{}).printed, test.want, `4 passed, 1 failed`)
			for form, recorded := range formsOf(t, recordABC(t, test.output)) {
				if result := runCheck(t, writing(test.output), recorded, check.Job{}); result.Failed > 0 {
					t.Errorf("the %s tape has the error too, but:\n%s", form, result.printed)
				}
			}
		})
	}
}

func TestWhichProtocolErrorsATapeExcuses(t *testing.T) {
	logs := func(line string) string { return line + "\n" + answerLine }
	tests := []struct {
		name           string
		recorded, live writes
		failures       int
	}{
		{"another time", writes{"a": logs("Mon 09:30 go")}, writes{"a": logs("Tue 10:31 go")}, 0},
		{"another text", writes{"a": logs("red")}, writes{"a": logs("green")}, 0},
		{"more of the same", writes{"a": logs("try 1")}, writes{"a": logs("try 1\ntry 2")}, 0},
		{"a banner that comes late", writes{"start": "ready\n"}, writes{"c": logs("ready")}, 0},
		{"a line that comes later", writes{"a": logs("saved red")}, writes{"c": logs("saved green")}, 0},
		{"one line gone and another new", writes{"a": logs("saved red")}, writes{"c": logs("debugging")}, 1},
		{"a request of mcptape's own", nil, writes{"tools/list": logs("listing")}, 0},
		{"a warning", nil, writes{"a": logs(`{"jsonrpc":"2.0","method":"notifications/progress","params":{}}`)}, 0},
		{"one more line", writes{"a": logs("red")}, writes{"a": logs("red\ngreen")}, 1},
		{"the same in another call too", writes{"a": logs("go")}, writes{"a": logs("go"), "c": logs("go")}, 1},
		{"a banner and a new line", writes{"start": "ready\n"}, writes{"start": "ready\n", "a": logs("go")}, 1},
		{"an answer that changed", nil, writes{"a": `{"jsonrpc":"2.0","id":$ID,"result":7}` + "\n"}, 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			for form, recorded := range formsOf(t, recordABC(t, test.recorded)) {
				if result := runCheck(t, writing(test.live), recorded, check.Job{}); result.Failed != test.failures {
					t.Errorf("want %d failures with the %s tape:\n%s", test.failures, form, result.printed)
				}
			}
		})
	}
}

func TestUpdateDoesNotAcceptAProtocolError(t *testing.T) {
	result := runCheck(t, writing(writes{"start": "ready\n"}), recordABC(t, nil), check.Job{Update: true})
	testkit.Equal(t, result.Failed, 1)
}

func TestAFloodOfProtocolErrorsIsCounted(t *testing.T) {
	var flood strings.Builder
	for i := range 30 {
		fmt.Fprintf(&flood, `{"jsonrpc":"2.0","id":"x%s","result":{}}`+"\n", strings.Repeat("x", i))
	}
	result := runCheck(t, writing(writes{"exit": flood.String()}), recordABC(t, nil), check.Job{})
	testkit.Matches(t, result.printed, `there were 10 more`, `21 failed`)
}

func TestStrayLinesAreOneFailure(t *testing.T) {
	live := writes{"a": "adding {\n  left: 1,\n}\n" + answerLine, "c": "done\n" + answerLine}
	testkit.Matches(t, runCheck(t, writing(live), recordABC(t, nil), check.Job{}).printed,
		`"adding \{" \(before the answer to call 2, tools/call a, and 3 more times\)`,
		`; other such lines: "  left: 1,", "\}", "done"$`, `4 passed, 1 failed`)
}

func TestProtocolErrorsAreGroupedWhereverTheyCame(t *testing.T) {
	live := writing(writes{"b": "fetching\n" + answerLine})
	callB := testkit.ToolCall(2, "b", `{}`, `{}`)
	report := reportOn(t, newChecker(live), callB, testkit.ToolCall(1, "a", `{}`, `{}`)+callB)
	testkit.Equal(t, strings.Count(report.Markdown(), "fetching"), 1)
	testkit.Matches(t, report.Markdown(), `^The same in:$`)
}

func TestAProtocolErrorOverHTTP(t *testing.T) {
	remote := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := mcp.Parse(body)
		if m.Kind != mcp.Request {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if m.Name == "a" {
			_, _ = io.WriteString(w, "data: fetching\n\n")
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", mcp.NewResult(m.ID, []byte(`{}`)))
	})
	result := runCheck(t, client.Target{Remote: remote}, testkit.ToolCall(1, "a", `{}`, `{}`), check.Job{})
	testkit.Matches(t, result.printed, `text that is not JSON: "fetching"`, `1 passed, 1 failed`)
}

func TestAHandshakeThatTimesOutShowsWhatCame(t *testing.T) {
	checker := newChecker(client.Target{Remote: testkit.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})})
	checker.Player.Timeout = time.Millisecond
	tapes := []*input.Tape{testkit.Load(t, testkit.ToolCall(1, "a", `{}`, `{}`))}
	_, err := checker.Check(t.Context(), check.Job{Tapes: tapes, Parallel: 1})
	testkit.Matches(t, fmt.Sprint(err), `did not answer initialize within 1ms\nthe server sent nothing`)
}
