package check_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/report/junit"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestMain(m *testing.M) { testkit.MainWithPeer(m) }

var peer = client.Target{Command: []string{"peer"}}

// answering returns a server that has one result for every request.
func answering(t *testing.T, result string) client.Target {
	return client.Target{Remote: testkit.ServeResults(t, func(mcp.Message) string { return result })}
}

func newChecker(target client.Target) *check.Checker {
	return &check.Checker{Player: &drive.Player{Target: target, Timeout: time.Minute, Warnf: func(string, ...any) {}}}
}

// A checked is a finished check.
type checked struct {
	*check.Report
	printed, rewritten string
}

func runCheck(t *testing.T, target client.Target, transcript string, job check.Job) checked {
	t.Helper()
	var printed strings.Builder
	screen := term.Screen{Writer: &printed}
	job.Tapes = []*input.Tape{testkit.Load(t, transcript)}
	job.Parallel = 1
	job.OnSession = func(s *check.Session) { s.Print(screen, false) }
	report, err := newChecker(target).Check(t.Context(), job)
	testkit.Must(t, err)
	report.PrintSummary(screen)
	rewritten, err := report.Rewrite(job.Tapes[0], []byte(testkit.Tape(transcript)))
	testkit.Must(t, err)
	return checked{report, printed.String(), string(rewritten)}
}

func text(s string) string { return fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, s) }

func TestVerdicts(t *testing.T) {
	tests := []struct{ name, transcript, want string }{
		{"the same answer", testkit.ToolCall(1, "sum", `{"a":1,"b":2}`, text("3")), `^tools that no tape calls: echo\n1 passed, 0 failed$`},
		{"another answer", testkit.ToolCall(1, "sum", `{"a":1,"b":2}`, text("4")), `\.result\.content\[0\]\.text\n +- "4"\n +\+ "3"`},
		{"a rule", `{"ignore":"text"}` + testkit.ToolCall(1, "sum", `{}`, text("4")), `^1 passed`},
		{"a crash", testkit.ToolCall(1, "fire", `{"now":"yes"}`, `{}`), `code 3\nthe server's stderr ended with:\n +panic: fired`},
		{
			"a call without an answer", `> {"id":9,"method":"ping"}` + testkit.ToolCall(1, "sum", `{}`, text("0")),
			`not compared: no answer on the tape(?s:.*)^1 passed, 0 failed, 1 skipped$`,
		},
		{
			"a placeholder", testkit.ToolCall(1, "login", `{"password":"[redacted:password]"}`, text("welcome")),
			`hint: it was sent the placeholder \[redacted:password\]`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testkit.Matches(t, runCheck(t, peer, test.transcript, check.Job{}).printed, test.want)
		})
	}
}

func TestAReportHidesSecrets(t *testing.T) {
	for name, recorded := range map[string]string{
		"by the name of the key":        `{"password":"[redacted:password]","note":"old"}`,
		"behind the tape's placeholder": `{"pin":"[redacted:other]","note":"old"}`,
	} {
		t.Run(name, func(t *testing.T) {
			live := strings.NewReplacer("[redacted:password]", "hunter2-live", "[redacted:other]", "hunter2-live",
				"old", "new hunter2-live").Replace(recorded)
			result := runCheck(t, answering(t, live), testkit.ToolCall(1, "t", `{}`, recorded), check.Job{})
			testkit.Matches(t, result.printed, `\+ "new \[redacted:`)
			testkit.Lacks(t, result.printed+string(result.JUnit()), `hunter2`)
		})
	}
}

func TestUpdateKeepsWhatTheTapeRefersTo(t *testing.T) {
	tests := []struct{ name, rule, recorded, live, want string }{
		{"the new value", "", `{"n":1}`, `{"n":2.50}`, `{"n":2.50}`},
		{"the recorded cursor", "", `{"n":1,"nextCursor":"a"}`, `{"n":2,"nextCursor":"b"}`, `{"n":2,"nextCursor":"a"}`},
		{"the recorded task", "", `{"n":1,"task":{"taskId":"a"}}`, `{"n":2,"task":{"taskId":"b"}}`, `{"n":2,"task":{"taskId":"a"}}`},
		{"the recorded id", `{"carry":".result.id"}`, `{"n":1,"id":"old-id"}`, `{"n":2,"id":"new-id"}`, `{"n":2,"id":"old-id"}`},
		{
			"a cursor that looks like a secret", "",
			`{"nextCursor":"hunter2-a"}`, `{"nextCursor":"hunter2-b","token":"hunter2-a"}`,
			`{"nextCursor":"hunter2-a","token":"[redacted:token]"}`,
		},
		{"a placeholder", "", `{"n":1,"pin":"[redacted:x]"}`, `{"n":2,"pin":1234}`, `{"n":2,"pin":"[redacted:x]"}`},
		{"no new secret", "", `{"n":1}`, `{"password":"abc"}`, `{"password":"[redacted:password]"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			transcript := test.rule + testkit.ToolCall(1, "t", `{}`, test.recorded)
			result := runCheck(t, answering(t, test.live), transcript, check.Job{Update: true})
			testkit.Equal(t, result.rewritten, testkit.Tape(test.rule+testkit.ToolCall(1, "t", `{}`, test.want)))
			testkit.Equal(t, result.Updated, 1)
		})
	}
}

func TestLearnCarriesAFreshID(t *testing.T) {
	const id = "ord-0a1b2c3d"
	today := time.Now().UTC().Format(time.DateOnly)
	ticket := `{"id":"` + id + `","title":"order"}`
	transcript := `{"ignore":"select(.name == \"get_ticket\") | .result.content"}` +
		testkit.ToolCall(1, "open_order", `{}`, text("Opened order "+id+" on "+today+", to ship by 2027-03-01")) +
		testkit.ToolCall(2, "get_ticket", `{"id":"`+id+`"}`, `{"structuredContent":`+ticket+`}`)

	before := runCheck(t, peer, transcript, check.Job{})
	testkit.Matches(t, before.printed, `this follows from call 1`, `^0 passed, 2 failed$`)

	learned := runCheck(t, peer, transcript, check.Job{Learn: true})
	testkit.Matches(t, learned.printed, `^learned: tools/call open_order .result.content\[\].text: id \[0-9a-f\]\{8\}$`)
	testkit.Matches(t, runCheck(t, peer, learned.rewritten, check.Job{}).printed, `^2 passed, 0 failed$`)
}

func TestAServerThatCannotStartIsAnError(t *testing.T) {
	checker := newChecker(client.Target{Command: []string{"sh", "-c", "echo DB_PASSWORD=tiger123 >&2; exit 1"}})
	job := check.Job{Tapes: []*input.Tape{testkit.Load(t, testkit.ToolCall(1, "t", `{}`, `{}`))}, Parallel: 1}
	_, err := checker.Check(t.Context(), job)
	testkit.Matches(t, fmt.Sprint(err), `before it answered initialize; its stderr ended with:\nDB_PASSWORD=\[redacted:`)
	testkit.Matches(t, string(junit.Error("check", err)), `errors="1"`)
}

func TestShrink(t *testing.T) {
	var transcript string
	for i, tool := range strings.Fields("sum sum arm sum nosuch sum fire sum") {
		transcript += testkit.ToolCall(i+1, tool, `{}`, `{}`)
	}
	unknownTool, err := filter.Compile(`.error.code == -32602`)
	testkit.Must(t, err)
	tests := []struct {
		until             *filter.Expr
		failure, wantLeft string
	}{
		{nil, "the server exited with code 3", "tools/call arm: ok\ntools/call fire: ok"},
		{unknownTool, ".error.code == -32602 is true", "tools/call nosuch: ok"},
	}
	for _, test := range tests {
		loaded := testkit.Load(t, transcript)
		options := check.ShrinkOptions{Until: test.until, MaxRuns: 100, OnRun: func(int, int) {}}
		shrunk, err := newChecker(peer).Shrink(t.Context(), loaded, options)
		testkit.Must(t, err)
		testkit.Equal(t, shrunk.Failure, test.failure)
		testkit.Equal(t, shrunk.Minimal, true)

		var written strings.Builder
		testkit.Must(t, shrunk.Write(loaded, tape.NewWriter(&written).Write))
		testkit.Equal(t, testkit.Outline(testkit.Calls(t, written.String())), test.wantLeft)
	}
}
