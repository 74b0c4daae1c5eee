package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

const (
	blackboxStart = `{"type":"session","started":"2026-03-01T09:30:00Z"}` + "\n"
	cassetteStart = `{"cassetteVersion":2,"transport":"http"}` + "\n"
	snoopedHTTP   = `{"session_id":"a","transport":"http",`
)

// convert returns the lines of a recording, and the warnings that reading it gives.
func convert(t *testing.T, recording string) (lines []*tape.Line, warnings string) {
	t.Helper()
	var warned testkit.Buffer
	in := &input.Input{Stdin: strings.NewReader(testkit.Tape(recording)), Warn: warned.Warn}
	loaded, err := in.Load(testkit.Stdin[0])
	testkit.Must(t, err)
	return loaded.Lines, strings.TrimSpace(strings.ReplaceAll(warned.String(), "stdin: ", ""))
}

func callsIn(t *testing.T, lines []*tape.Line) (calls []*tape.Call) {
	t.Helper()
	collect := func(call *tape.Call) error {
		calls = append(calls, call)
		return nil
	}
	testkit.Must(t, input.Replay(lines, input.Handler{Call: collect}))
	return calls
}

func TestWhatIsNotCarriedOverIsToldOnce(t *testing.T) {
	tests := []struct{ start, line, want string }{
		{"", `{"relayorb":1,"messages":[{"direction":"up"}]}`, `RelayOrb's lines with the direction "up" are not`},
		{"", `{"relayorb":2}`, `RelayOrb's format 2 is read as format 1`},
		{"", `{"relayorb":1,"session":{"env":{}}}`, `RelayOrb's field "env" is not`},
		{"", `{"relayorb":1,"session":{"ended_at_ms":5}}`, `the end of the session is not`},
		{blackboxStart, `{"type":"note"}`, `mcp-blackbox's lines with the type "note" are not`},
		{blackboxStart, `{"t":1}`, `mcp-blackbox's lines of an unknown kind are not`},
		{blackboxStart, `{"dir":"s2c","msg":{"result":"a…[9 more chars]"}}`, `mcp-blackbox cut long strings`},
		{blackboxStart, `{"dir":"stderr","text":"` + strings.Repeat("é", 4000) + `"}`, `mcp-blackbox kept only the start`},
		{"", snoopedHTTP + `"direction":"up"}`, `mcpsnoop's lines with the direction "up" are not`},
		{"", snoopedHTTP + `"direction":"s2c","status":401}`, `mcpsnoop's HTTP statuses and headers are not`},
		{"", snoopedHTTP + `"direction":"c2s","trace_context":{}}`, `mcpsnoop's field "trace_context" is not`},
		{"", snoopedHTTP + `"direction":"c2s","seq":5}`, `messages are missing`},
		{"", snoopedHTTP + `"direction":"c2s","batch":true}`, `mcpsnoop split batches`},
		{"", snoopedHTTP + `"direction":"s2c","truncated":true,"text":"{"}`, `mcpsnoop cut long messages`},
		{"", `{"cassetteVersion":3}`, `mcp-cassette's format 3 is read as format 2`},
		{"", `{"cassetteVersion":2,"volatile":["at"]}`, `mcp-cassette's volatile field "at" is not`},
		{"", `{"cassetteVersion":2,"volatile":"/at"}`, `mcp-cassette's volatile is not a list`},
		{cassetteStart, `{"type":"mark","dir":"s2c"}`, `mcp-cassette's lines with the type "mark" are not`},
		{cassetteStart, `{"type":"raw","dir":"up"}`, `mcp-cassette's lines with the dir "up" are not`},
		{cassetteStart, `{"type":"chunks","dir":"s2c","via":"get"}`, `mcp-cassette's field "via" is not`},
		{cassetteStart, `{"dir":"c2s","frame":{},"http":{"status":400}}`, `mcp-cassette's HTTP statuses`},
		{"", `2026-03-01T09:30:00.1Z [a] [info] Server started`, `Claude Desktop's own notes`},
		{"", `2026-03-01T09:30:00.1Z [a] [info] Message from server: id=5 result`, `some messages lack the payload`},
	}
	for _, test := range tests {
		t.Run(test.want, func(t *testing.T) {
			_, warnings := convert(t, test.start+test.line+"\n"+test.line)
			testkit.Matches(t, warnings, `\A`+test.want+`.*\z`)
		})
	}
}

func TestManyKindsOfLossGiveFewWarnings(t *testing.T) {
	recording := cassetteStart
	for i := range 50 {
		recording += fmt.Sprintf(`{"type":"kind%d"}`+"\n", i)
	}
	_, warnings := convert(t, recording)
	testkit.Matches(t, warnings, `\A(.*"kind\d".*\n){10}other things are not carried over either\z`)
}

func TestVolatileFieldsBecomeRules(t *testing.T) {
	call := testkit.Calls(t, testkit.ToolCall(1, "t", `{"at":1,"a/b~":2,"list":[{"at":3}],"map":{"0":4}}`, `{}`))[0]
	for field, want := range map[string]string{
		"/arguments/at":             `[[params arguments at]]`,
		"tools/call:/arguments/at":  `[[params arguments at]]`,
		"prompts/get:/arguments/at": `[]`,
		"/arguments/a~1b~0":         `[[params arguments a/b~]]`,
		"/arguments/list/0/at":      `[[params arguments list 0 at]]`,
		"/arguments/map/0":          `[[params arguments map 0]]`,
	} {
		t.Run(field, func(t *testing.T) {
			lines, warnings := convert(t, `{"cassetteVersion":2,"volatile":["`+field+`"]}`)
			testkit.Equal(t, warnings, "")
			rules, err := filter.Rules{}.With(*lines[1].Rule)
			testkit.Must(t, err)
			_, ignored, err := rules.View(call)
			testkit.Must(t, err)
			testkit.Equal(t, fmt.Sprint(ignored), want)
		})
	}
}

func TestAnHTTPStatusEndsOnlyItsOwnCall(t *testing.T) {
	tests := []struct{ name, recording, want string }{
		{"mcpsnoop by exchange",
			snoopedHTTP + `"direction":"c2s","exchange":1,"raw":{"id":1,"method":"a"}}
			` + snoopedHTTP + `"direction":"c2s","exchange":2,"raw":{"id":2,"method":"b"}}
			` + snoopedHTTP + `"direction":"s2c","exchange":1,"status":401,"auth_challenge":"Bearer"}`,
			`{"exchange":1,"status":401,"headers":{"www-authenticate":"Bearer"}}`},
		{"mcpsnoop by connection",
			snoopedHTTP + `"direction":"c2s","conn_id":"x","raw":{"id":1,"method":"a"}}
			` + snoopedHTTP + `"direction":"c2s","conn_id":"y","raw":{"id":2,"method":"b"}}
			` + snoopedHTTP + `"direction":"s2c","conn_id":"x","status":502}`,
			`{"exchange":1,"status":502}`},
		{"mcp-cassette", cassetteStart + `
			{"dir":"c2s","frame":{"id":1,"method":"a"}}
			{"dir":"c2s","frame":{"id":2,"method":"b"}}
			{"dir":"s2c","frame":{"id":1,"error":{"code":1}},"http":{"status":400}}`,
			`{"exchange":1,"status":400}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			lines, warnings := convert(t, test.recording)
			calls := callsIn(t, lines)
			testkit.Equal(t, warnings, "")
			testkit.Equal(t, testkit.Outline(calls), "a: error\nb: no answer")
			testkit.Equal(t, string(rawjson.Marshal(calls[0].Answer.Line.HTTP)), test.want)
		})
	}
}

func TestAnExchangeThatTheClientLeftInMcpsnoopIsClosed(t *testing.T) {
	lines, _ := convert(t, snoopedHTTP+`"direction":"c2s","exchange":1,"abandoned":true}`)
	testkit.Equal(t, lines[1].HTTP.Closed, tape.Client)
}

func TestOnlyWhatMcpsnoopRedactedIsAPlaceholder(t *testing.T) {
	lines, _ := convert(t, `
		{"session_id":"a","direction":"c2s","redacted":true,"raw":{"token":"[REDACTED]","word":"[redacted]"}}
		{"session_id":"a","direction":"c2s","raw":{"token":"[REDACTED]"}}`)
	testkit.Equal(t, string(lines[1].Msg), `{"token":"[redacted:token]","word":"[redacted]"}`)
	testkit.Equal(t, string(lines[2].Msg), `{"token":"[REDACTED]"}`)
}

func TestAShortenedValueIsMarked(t *testing.T) {
	tests := []struct{ name, recording string }{
		{"mcp-blackbox", blackboxStart + `{"dir":"s2c","msg":{"id":1,"result":{"text":"a…[9 more chars]"}}}`},
		{"mcp-blackbox, escaped", blackboxStart + `{"dir":"c2s","msg":{"id":1,"method":"a\u2026[9 more chars]"}}`},
		{"mcpsnoop's request", snoopedHTTP + `"direction":"c2s","truncated":true,"text":"{\"id\":1,\"method\":\"a\",\"pa"}`},
		{"mcpsnoop's answer", snoopedHTTP + `"direction":"s2c","truncated":true,"text":"{\"id\":1,\"result\":{\"a"}`},
		{"mcpsnoop, before the id", snoopedHTTP + `"direction":"s2c","truncated":true,"text":"{\"result\":{\"a"}`},
		{"Claude Desktop", `2026-03-01T09:30:00.1Z [a] [info] Message from server: {"id":1,"result":"[9 chars truncated]"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			lines, _ := convert(t, test.recording)
			calls := callsIn(t, lines)
			testkit.Equal(t, len(calls), 1)
			testkit.Equal(t, lines[1].Cut || input.Omitted(calls[0]) != nil, true)
		})
	}
}

func TestClaudeDesktopsRoutineNotesGiveNoWarning(t *testing.T) {
	_, warnings := convert(t, `2026-03-01T09:30:00.1Z [a] [info] Initializing server...
2026-03-01T09:30:00.2Z [a] [info] Server started and connected successfully { metadata: undefined }
2026-03-01T09:30:00.3Z [a] [info] Message from client: {"id":1,"method":"ping"}
2026-03-01T09:30:00.4Z [a] [info] Client transport closed`)
	testkit.Equal(t, warnings, "")
}
