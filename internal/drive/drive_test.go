package drive_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestMain(m *testing.M) { testkit.MainWithPeer(m) }

var peer = client.Target{Command: []string{"peer"}}

func newPlayer(target client.Target) (*drive.Player, *testkit.Buffer) {
	warnings := &testkit.Buffer{}
	return &drive.Player{Target: target, Timeout: time.Minute, Warnf: warnings.Warnf}, warnings
}

// play plays a transcript, and returns the outcome and each message that was sent.
func play(t *testing.T, player *drive.Player, transcript string) (*drive.Outcome, string) {
	t.Helper()
	sessions, err := player.Sessions(testkit.Load(t, transcript))
	testkit.Must(t, err)
	var sent strings.Builder
	outcome, err := player.Play(t.Context(), sessions[0], sessions[0].Calls, drive.Options{OnLine: func(line *tape.Line) {
		if line.From == tape.Client {
			fmt.Fprintf(&sent, "%s\n", line.Msg)
		}
	}})
	testkit.Must(t, err)
	return outcome, sent.String()
}

func TestWhatIsSent(t *testing.T) {
	tests := []struct{ name, transcript, want string }{
		{
			"a missing handshake is supplied",
			`> {"id":1,"method":"ping"}
			 < {"id":1,"result":{}}`,
			`\A.*"initialize".*\n.*"notifications/initialized".*\n\{"id":1,"method":"ping"\}\n\z`,
		},
		{
			"a failed probe is skipped",
			`> {"id":1,"method":"server/discover"}
			 < {"id":1,"error":{"code":-32601}}
			 > {"id":2,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
			 < {"id":2,"result":{}}`,
			`\A\{"id":2,"method":"initialize".*\n\z`,
		},
		{
			"a batch stays a batch",
			`> [{"id":1,"method":"ping"},{"id":2,"method":"ping"}]
			 < [{"id":1,"result":{}},{"id":2,"result":{}}]`,
			`^\[\{"id":1,"method":"ping"\},\{"id":2,"method":"ping"\}\]$`,
		},
		{
			"the server's request gets the recorded reply, under its live id",
			`> {"id":1,"method":"tools/call","params":{"name":"deploy"}}
			 < {"id":99,"method":"elicitation/create"}
			 > {"id":99,"result":{"action":"accept"}}
			 < {"id":1,"result":{}}`,
			`"capabilities":\{"elicitation":\{\}\}(?s:.*)^\{"id":0,"result":\{"action":"accept"\}\}$`,
		},
		{
			"a placeholder is filled",
			testkit.ToolCall(1, "echo", `{"key":"[redacted:key]"}`, `{}`),
			`"arguments":\{"key":"filled"\}`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			player, _ := newPlayer(peer)
			player.Fill = map[string]string{"key": "filled"}
			_, sent := play(t, player, test.transcript)
			testkit.Matches(t, sent, test.want)
		})
	}
}

func TestLiveValuesTakeThePlaceOfRecordedOnes(t *testing.T) {
	tests := []struct{ name, rule, recorded, live, sendsBack, want string }{
		{"a cursor", "", `{"nextCursor":"old"}`, `{"nextCursor":"new"}`, `{"cursor":"old","q":"old"}`, `{"cursor":"new","q":"old"}`},
		{"a requestState", "", `{"requestState":"old"}`, `{"requestState":"new"}`, `{"requestState":"old"}`, `{"requestState":"new"}`},
		{"a task", "", `{"task":{"taskId":"old"}}`, `{"task":{"taskId":"new"}}`, `{"taskId":"old"}`, `{"taskId":"new"}`},
		{"a carried id", `{"carry":".result.id"}`, `{"id":"old-id"}`, `{"id":"new-id"}`, `{"q":"old-id"}`, `{"q":"new-id"}`},
		{"no other value", "", `{"id":"old-id"}`, `{"id":"new-id"}`, `{"q":"old-id"}`, `{"q":"old-id"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			player, _ := newPlayer(client.Target{Remote: testkit.ServeResults(t, func(mcp.Message) string { return test.live })})
			outcome, _ := play(t, player, fmt.Sprintf(`%s
				> {"id":1,"method":"first"}
				< {"id":1,"result":%s}
				> {"id":2,"method":"second","params":%s}
				< {"id":2,"result":{}}`, test.rule, test.recorded, test.sendsBack))
			testkit.Equal(t, string(outcome.Results[1].Live.Params), test.want)
		})
	}
}

func TestATaskIsPolledUntilItIsDone(t *testing.T) {
	var polls atomic.Int32
	player, _ := newPlayer(client.Target{Remote: testkit.ServeResults(t, func(mcp.Message) string {
		if polls.Add(1) < 4 {
			return `{"status":"working"}`
		}
		return `{"status":"completed"}`
	})})
	outcome, _ := play(t, player, `
		> {"id":1,"method":"tasks/get","params":{"taskId":"t"}}
		< {"id":1,"result":{"status":"working"}}
		> {"id":2,"method":"tasks/get","params":{"taskId":"t"}}
		< {"id":2,"result":{"status":"completed"}}`)
	testkit.Equal(t, len(outcome.Results), 1)
	testkit.Equal(t, string(outcome.Results[0].Live.Result), `{"status":"completed"}`)
}

func TestProblems(t *testing.T) {
	const asks = `> {"id":1,"method":"tools/call","params":{"name":"sum"}}
		< {"id":5,"method":"elicitation/create"}
		> {"id":5,"result":{}}
		< {"id":1,"result":{}}`
	tests := []struct{ name, transcript, want string }{
		{
			"a crash", testkit.ToolCall(1, "fire", `{"now":"yes"}`, `{}`) + testkit.ToolCall(2, "sum", `{}`, `{}`),
			"the server exited with code 3; not run, since the server was gone or hung",
		},
		{"a new request", testkit.ToolCall(1, "deploy", `{}`, `{}`), "the server made a request that is not on the tape"},
		{"a missing request", asks, "the server did not make this request"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			player, _ := newPlayer(peer)
			outcome, _ := play(t, player, test.transcript)
			var problems []string
			for _, result := range outcome.Results {
				if result.Problem != "" {
					problems = append(problems, player.Explain(result.Problem, outcome))
				}
			}
			testkit.Equal(t, strings.Join(problems, "; "), test.want)
		})
	}
}

func TestAnUnfilledPlaceholderIsNamedOnce(t *testing.T) {
	player, warnings := newPlayer(peer)
	play(t, player, testkit.ToolCall(1, "echo", `{"a":"[redacted:pin]"}`, `{}`)+testkit.ToolCall(2, "echo", `{"a":"[redacted:pin]"}`, `{}`))
	testkit.Equal(t, warnings.String(),
		"tools/call echo: sending the placeholder [redacted:pin]; --fill pin=ENVVAR sends the real value\n")
}

// record plays a script, and returns the new tape and what went wrong.
func record(t *testing.T, target client.Target, text string) (recorded, trouble string) {
	script, err := drive.ReadScript(testkit.Open(t, text))
	if err != nil {
		return "", err.Error()
	}
	player, warnings := newPlayer(target)
	var out strings.Builder
	complete, err := player.Record(t.Context(), script, func() func(*tape.Line) {
		return func(line *tape.Line) { fmt.Fprintf(&out, "%s\n", line.Bytes()) }
	})
	return out.String(), fmt.Sprint(complete, " ", err, " ", script.Err(), " ", warnings)
}

func TestScripts(t *testing.T) {
	const fine = `^true <nil> <nil> $`
	tests := []struct{ name, script, wantOnTape, wantTrouble string }{
		{"jsonrpc and id may be left out", `{"method":"ping"}`, `\{"jsonrpc":"2.0","id":1,"method":"ping"\}`, fine},
		{"a byte-order mark", "\ufeff# why\r\n" + `{"method":"ping"}`, `"id":1,"method":"ping"`, fine},
		{"a used id is skipped", `{"id":1,"method":"ping"}` + "\n# why\n" + `{"method":"ping"}`, `"id":2,"method":"ping"`, fine},
		{"a tape keeps its rules", `{"ignore":".x"}` + testkit.ToolCall(1, "sum", `{}`, `{}`), `"ignore":".x"(?s:.*)"sum"`, fine},
		{"a crash", `{"method":"tools/call","params":{"name":"fire","arguments":{"now":"yes"}}}`, `"exit":3`, `^false .*code 3`},
		{"a line that is no request", `{"method":"ping"}` + "\n" + `{"id":1,"result":{}}`, `"ping"`, `stdin:2: not a JSON-RPC request`},
		{"a damaged first line", `{"method":"ping",}`, `\A\z`, `stdin:1: `},
		{"nothing", "# only a comment", `\A\z`, `the script has no requests`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			recorded, trouble := record(t, peer, test.script)
			testkit.Matches(t, recorded, test.wantOnTape)
			testkit.Matches(t, trouble, test.wantTrouble)
		})
	}
}

func TestAScriptedRetryGetsTheLiveState(t *testing.T) {
	remote := testkit.ServeResults(t, func(request mcp.Message) string {
		if state := rawjson.Get(request.Params, "requestState"); state != nil {
			return fmt.Sprintf(`{"got":%s}`, state)
		}
		return `{"resultType":"input_required","requestState":"signed"}`
	})
	recorded, _ := record(t, client.Target{Remote: remote}, `
		{"method":"tools/call","params":{"name":"pay"}}
		{"method":"tools/call","params":{"name":"pay","inputResponses":{}}}`)
	testkit.Matches(t, recorded, `"got":"signed"`)
}
