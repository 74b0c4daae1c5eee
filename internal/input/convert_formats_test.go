package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// describeLine returns a line's time of day and content, such as "09:30:00.010 stderr ready".
func describeLine(line *tape.Line) string {
	at := "untimed"
	if !line.Time.IsZero() {
		at = line.Time.UTC().Format("15:04:05.000")
	}
	switch {
	case line.Header != nil:
		h := line.Header
		return fmt.Sprintf("%s header %s %s %v %s%s", at, h.Name, h.Transport, h.Command, h.URL, h.Cwd)
	case line.End != nil:
		return fmt.Sprintf("%s exit %d", at, line.End.Code)
	}
	return fmt.Sprintf("%s %s %s%s", at, line.From, line.Msg, line.Text)
}

func TestForeignFormats(t *testing.T) {
	tests := []struct{ name, recording, want string }{
		{"RelayOrb", `
			{
			  "relayorb": 1,
			  "session": {"id": "0b", "name": "calc", "command": ["calc", "-v"], "exit_code": 3,
			              "started_at_ms": 1772357400000, "ended_at_ms": 1772357400090},
			  "messages": [
			    {"ts_ms": 1772357400001, "direction": "s2c", "body": null, "raw": "starting"},
			    {"ts_ms": 1772357400005, "direction": "sideways", "raw": "skipped"},
			    {"ts_ms": 1772357400010, "direction": "c2s", "body": {"id": 1, "method": "ping"}}
			  ]
			}`, `
			09:30:00.000 header calc stdio [calc -v]
			09:30:00.001 server starting
			09:30:00.010 client {"id":1,"method":"ping"}
			09:30:00.090 exit 3`},
		{"mcp-blackbox", `
			{"type":"session","started":"2026-03-01T09:30:00Z","server":{"command":"calc","args":["-v"]}}
			{"t":1,"dir":"stderr","text":"ready"}
			{"t":2,"dir":"s2c-raw","text":"banner"}
			{"t":3,"dir":"c2s","msg":{"id":1,"method":"login","params":{"token":"[redacted]"}}}
			{"t":-1,"dir":"s2c","msg":{"id":1,"result":{}}}`, `
			09:30:00.000 header calc stdio [calc -v]
			09:30:00.001 stderr ready
			09:30:00.002 server banner
			09:30:00.003 client {"id":1,"method":"login","params":{"token":"[redacted:token]"}}
			untimed server {"id":1,"result":{}}`},
		{"mcp-blackbox after grep", `
			{"t":3,"dir":"c2s","msg":{"id":1,"method":"ping"}}`, `
			00:00:00.000 header  stdio []
			00:00:00.003 client {"id":1,"method":"ping"}`},
		{"mcpsnoop", `
			{"session_id":"a","ts":"2026-03-01T09:30:00Z","direction":"meta","raw":{"command":["calc"],"cwd":"/srv"}}
			{"session_id":"b","server_label":"fs","ts":"2026-03-01T09:30:01Z","direction":"stderr","text":"ready"}
			{"session_id":"a","ts":"2026-03-01T09:30:02Z","direction":"c2s","raw":{"id":1,"method":"ping"}}`, `
			09:30:00.000 header calc stdio [calc] /srv
			09:30:01.000 header fs stdio []
			09:30:01.000 stderr ready
			09:30:02.000 client {"id":1,"method":"ping"}`},
		{"mcp-cassette numbers the secrets of a rule", `
			{"cassetteVersion":2,"startedAt":"2026-03-01T09:30:00Z","command":["calc"]}
			{"t":1,"dir":"s2c","data":"a [REDACTED:key:aa] [REDACTED:key:bb] [REDACTED:key:aa]"}`, `
			09:30:00.000 header calc stdio [calc]
			09:30:00.001 server a [redacted:key] [redacted:key#2] [redacted:key]`},
		{"mcp-cassette's streams are sorted by time", `
			{"cassetteVersion":2,"startedAt":"2026-03-01T09:30:00Z","transport":"http","url":"http://localhost/mcp"}
			{"t":5,"dir":"c2s","frame":{"method":"b"}}
			{"type":"chunks","dir":"s2c","chunks":[{"t":2,"frame":{"method":"a"}},{"t":7,"frame":{"method":"c"}}]}`, `
			09:30:00.000 header localhost http [] http://localhost/mcp
			09:30:00.002 server {"method":"a"}
			09:30:00.005 client {"method":"b"}
			09:30:00.007 server {"method":"c"}`},
		{"Claude Desktop with payloads", `
			2026-03-01T09:30:00.100Z [calc] [info] Initializing server...
			listening on stdio
			2026-03-01T09:30:00.200Z [calc] [info] Message from client: {"id":5,"method":"ping"} { metadata: undefined }
			2026-03-01T09:30:00.300Z [calc] [error] Server disconnected
			2026-03-01T09:30:00.400Z [calc] [info] Initializing server...`, `
			09:30:00.100 header calc stdio []
			09:30:00.100 stderr listening on stdio
			09:30:00.200 client {"id":5,"method":"ping"}
			09:30:00.300 stderr Server disconnected
			09:30:00.400 header calc stdio []`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got strings.Builder
			// A pretty-printed document needs its indentation, which testkit.Load would trim.
			in := &input.Input{Stdin: strings.NewReader(strings.ReplaceAll(test.recording, "\t", ""))}
			loaded, err := in.Load(testkit.Stdin[0])
			testkit.Must(t, err)
			for _, line := range loaded.Lines {
				got.WriteString(strings.TrimSpace(describeLine(line)) + "\n")
			}
			testkit.Equal(t, got.String(), testkit.Tape(test.want))
		})
	}
}

func TestInterleavedForeignSessionsPairApart(t *testing.T) {
	tests := []struct{ name, recording string }{
		{"mcpsnoop", `
			{"session_id":"a","direction":"c2s","raw":{"id":1,"method":"a"}}
			{"session_id":"b","direction":"c2s","raw":{"id":1,"method":"b"}}
			{"session_id":"a","direction":"s2c","raw":{"id":1,"result":{}}}`},
		{"Claude Desktop", `
			2026-03-01T09:30:00.100Z [a] [info] Message from client: {"id":1,"method":"a"}
			2026-03-01T09:30:00.200Z [b] [info] Message from client: {"id":1,"method":"b"}
			2026-03-01T09:30:00.300Z [a] [info] Message from server: {"id":1,"result":{}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, testkit.Outline(testkit.Calls(t, test.recording)), "a: ok\nb: no answer")
		})
	}
}

func TestClaudeDesktopWithoutPayloads(t *testing.T) {
	const (
		notLogged = "the payload, which Claude Desktop does not log"
		cut       = "a part of the payload, which Claude Desktop cut from its log"
	)
	tests := []struct{ logged, msg, omitted string }{
		{`client: method="tools/call" id=5 params`, `{"jsonrpc":"2.0","id":5,"method":"tools/call"}`, notLogged},
		{`server: id=a-1 result(2 blocks)`, `{"jsonrpc":"2.0","id":"a-1","result":{}}`, notLogged},
		{`server: id=5 error(code=-32603)`, `{"jsonrpc":"2.0","id":5,"error":{"code":-32603,"message":""}}`, notLogged},
		{`server: {"id":5,"result":{"a...[900 chars truncated]...}}`, `{"jsonrpc":"2.0","id":5,"result":{}}`, cut},
		{`server: {"id":5,"result":"a[9 chars truncated]"}`, `{"id":5,"result":"a[9 chars truncated]"}`, cut},
	}
	for _, test := range tests {
		t.Run(test.logged, func(t *testing.T) {
			line := testkit.Load(t, "2026-03-01T09:30:00.100Z [calc] [info] Message from "+test.logged).Lines[1]
			testkit.Equal(t, string(line.Msg), test.msg)
			testkit.Equal(t, line.Omitted, test.omitted)
		})
	}
}
