package report_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestTimeline(t *testing.T) {
	const withOutput = `
		{"session":"s","tape":1,"name":"calc","command":["calc","-v"]}
		{"from":"stderr","text":"a line that is too long for a narrow screen"}
		> {"id":1,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"a.txt"}}}
		{"exit":3}`
	tests := []struct {
		name, transcript string
		callsOnly        bool
		columns          int
		want             string
	}{
		{name: "calls with their arguments or errors", transcript: `
			{"session":"s","tape":1}` + timedCall(callSum, succeeded) + timedCall(callSum, failed), want: `
			session s
			    1              12.5ms  ok              tools/call sum {"a":1}
			    2              12.5ms  error           tools/call sum -32602 bad
			2 calls, 1 error`},
		{name: "other output", transcript: withOutput, want: `
			session s  calc  calc -v
			                           stderr          a line that is too long for a narrow screen
			    1                   -  no answer       tools/call read_file {"path":"a.txt"}
			                           end             the server exited with code 3
			1 call, 0 errors, 1 without an answer`},
		{name: "calls only", transcript: withOutput, callsOnly: true, want: `
			session s  calc  calc -v
			    1                   -  no answer       tools/call read_file {"path":"a.txt"}
			                           end             the server exited with code 3
			1 call, 0 errors, 1 without an answer`},
		{name: "a narrow screen", transcript: withOutput, columns: 60, want: `
			session s  calc  calc -v
			                           stderr          a line that is …
			    1                   -  no answer       tools/call read…
			                           end             the server exit…
			1 call, 0 errors, 1 without an answer`},
		{name: "the server's request, and an answer without a request", transcript: `
			< {"id":1,"method":"roots/list"}
			> {"id":1,"result":{}}
			< {"id":9,"result":{}}`, want: `
			session
			    1                   -  ok              ← roots/list
			    2                   -  ok              (request missing)
			2 calls, 0 errors`},
		{name: "a session's heading is short the second time", transcript: `
			{"session":"a","tape":1,"name":"web","url":"http://localhost/mcp"}
			{"session":"b","tape":1,"name":"web"}
			{"session":"a","from":"stderr","text":"\u001b[2J"}`, want: `
			session a  web  http://localhost/mcp
			session b  web
			session a  web
			                           stderr          \u001b[2J
			0 calls, 0 errors`},
		{name: "of several servers, each line names its own", transcript: `
			{"session":"a","tape":1,"name":"web"}
			{"session":"b","tape":1,"name":"db"}
			{"session":"a","from":"client","msg":{"id":1,"method":"ping"}}
			{"session":"b","from":"stderr","text":"ready"}`, want: `
			session a  web
			session b  db
			    1                   -  no answer       web: ping
			                           stderr          db: ready
			1 call, 0 errors, 1 without an answer`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out strings.Builder
			timeline := report.Timeline{Out: term.Screen{Writer: &out, Columns: test.columns}, CallsOnly: test.callsOnly}
			eachEntry(t, test.transcript, func(entry input.Entry) error {
				timeline.Add(entry)
				return nil
			})
			timeline.Finish()
			testkit.Equal(t, out.String(), unindent(test.want))
		})
	}
}

func TestTimelineCountsTimeFromTheSessionsStart(t *testing.T) {
	loaded := testkit.Load(t, `
		{"time":"2026-03-01T09:30:00Z","session":"s","tape":1}
		{"time":"2026-03-01T09:30:01.5Z","from":"client","msg":{"id":1,"method":"ping"}}`)
	var out strings.Builder
	timeline := report.Timeline{Out: term.Screen{Writer: &out}}
	timeline.Add(input.Entry{Line: loaded.Lines[0]})
	timeline.Waiting(loaded.Sessions[0].Calls[0])
	// The heading is in the local time zone.
	testkit.Matches(t, out.String(), `^session s  2026-0[23]-\d\d \d\d:\d\d:00$`, `^    1     1\.500s +-  waiting +ping$`)
}

func TestNoteOn(t *testing.T) {
	tests := []struct {
		transcript  string
		label, text string
		unusual     bool
	}{
		{`{"from":"stderr","text":"ready"}`, "stderr", "ready", false},
		{`{"from":"server","text":"banner"}`, "stdout", "banner", true},
		{`{"from":"client","text":"hello"}`, "client", "hello", true},
		{`{"from":"server","omitted":"a long line"}`, "left out", "a long line", true},
		{`{"from":"server","http":{"status":401}}`, "HTTP 401", "", true},
		{`{"from":"server","http":{"status":200},"text":"<html>"}`, "HTTP 200", "<html>", true},
		{`{"from":"server","http":{"status":202}}`, "", "", false},
		{`{"session":"s","exit":0}`, "end", "the server exited with code 0", false},
		{`{"session":"s","exit":3}`, "end", "the server exited with code 3", true},
		{`{"tape":1,"transport":"http"}` + "\n" + `{"exit":0}`, "", "", false},
	}
	for _, test := range tests {
		t.Run(test.transcript, func(t *testing.T) {
			lines := testkit.Load(t, test.transcript).Lines
			want := report.Note{Label: test.label, Text: test.text, Unusual: test.unusual}
			testkit.Equal(t, report.NoteOn(lines[len(lines)-1]), want)
		})
	}
}

func TestTheServersOfARunShareAClock(t *testing.T) {
	var out strings.Builder
	timeline := report.Timeline{Out: term.Screen{Writer: &out}}
	eachEntry(t, `
		{"time":"2026-03-01T09:30:00Z","session":"a","tape":1,"name":"web"}
		{"time":"2026-03-01T09:30:05Z","session":"b","from":"stderr","text":"this run"}
		{"time":"2026-03-02T09:30:00Z","session":"c","from":"stderr","text":"another run"}`, func(entry input.Entry) error {
		timeline.Add(entry)
		return nil
	})
	testkit.Matches(t, out.String(), ` 5\.000s .*this run`, ` 0\.000s .*another run`)
}
