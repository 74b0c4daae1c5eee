package drive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

const cutText = `"abc…[9 more chars]"`

// cutLine returns a line that is marked as cut, with cutText in place of each CUT.
func cutLine(from, msg string) string {
	return fmt.Sprintf("\n"+`{"from":%q,"cut":true,"msg":%s}`+"\n", from, strings.ReplaceAll(msg, "CUT", cutText))
}

func problemsOf(outcome *drive.Outcome) string {
	var problems []string
	for _, result := range outcome.Results {
		if result.Problem != "" {
			problems = append(problems, fmt.Sprintf("%s: %s", result.Recorded.Label, result.Problem))
		}
	}
	return strings.Join(problems, "; ")
}

func TestACutValueIsNotSent(t *testing.T) {
	const ping = `> {"id":9,"method":"ping"}` + "\n" + `< {"id":9,"result":{}}`
	cutCall := cutLine("client", `{"id":1,"method":"tools/call","params":{"name":"deploy","arguments":{"a":CUT}}}`)
	tests := []struct{ name, transcript, wantProblems, wantSent string }{
		{"a request", cutCall + `< {"id":1,"result":{}}` + "\n" + ping, "tools/call deploy: cut message", `"ping"`},
		{
			"a request, with what it led to",
			cutCall + `< {"id":5,"method":"elicitation/create"}
			> {"method":"notifications/cancelled","params":{"requestId":1}}` + "\n" + ping,
			"tools/call deploy: cut message", `initialized"\}\n\{"id":9,"method":"ping"\}\n\z`,
		},
		{
			"a notification", cutLine("client", `{"method":"notifications/note","params":{"a":CUT}}`) + ping,
			"notifications/note: cut message", `"ping"`,
		},
		{
			"a value whose mark was partly redacted",
			cutLine("client", `{"id":1,"method":"write","params":{"a":"Bearer [redacted:token] more chars]"}}`) + ping,
			"write: cut message", `"ping"`,
		},
		{
			"a value whose mark was edited away", cutLine("client", `{"id":1,"method":"write","params":{"a":"YWJj"}}`) + ping,
			"write: cut message", `"ping"`,
		},
		{
			"one member of a batch",
			cutLine("client", `[{"id":1,"method":"write","params":{"a":CUT}},{"id":2,"method":"ping"}]`) +
				`< [{"id":1,"result":{}},{"id":2,"result":{}}]`,
			"write: cut message", `^\[\{"id":2,"method":"ping"\}\]$`,
		},
		{
			"a reply",
			`> {"id":1,"method":"tools/call","params":{"name":"deploy"}}
			 < {"id":5,"method":"elicitation/create"}` +
				cutLine("client", `{"id":5,"result":{"action":CUT}}`) + `< {"id":1,"result":{}}`,
			"elicitation/create: cut reply", `"id":0,"error".*no whole recorded reply`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			player, warnings := newPlayer(peer)
			outcome, sent := play(t, player, test.transcript)
			testkit.Equal(t, problemsOf(outcome), test.wantProblems)
			testkit.Matches(t, sent, test.wantSent)
			testkit.Lacks(t, sent, "more chars")
			testkit.Matches(t, warnings.String(), `\Astdin:\d+: .*not sent, since another recorder cut a value in it short\n\z`)
		})
	}
}

func TestATextThatOnlyLooksCutIsSent(t *testing.T) {
	player, _ := newPlayer(peer)
	_, sent := play(t, player, testkit.ToolCall(1, "echo", `{"a":`+cutText+`}`, `{}`))
	testkit.Matches(t, sent, "9 more chars")
}

func TestACutCursorOrIDNeedsALiveOne(t *testing.T) {
	const carry = `{"carry":".result.id"}`
	handsOut := func(id int, key string) string {
		return fmt.Sprintf("\n"+`> {"id":%d,"method":"first"}`, id) + cutLine("server", fmt.Sprintf(`{"id":%d,"result":{%q:CUT}}`, id, key))
	}
	sendsBack := cutLine("client", `{"id":9,"method":"second","params":{"cursor":CUT}}`) + `< {"id":9,"result":{}}`
	for _, test := range []struct{ name, transcript, liveKey, wantProblems string }{
		{"a live cursor", handsOut(1, "nextCursor"), "nextCursor", ""},
		{"no live cursor", handsOut(1, "nextCursor"), "other", "second: cut message"},
		{"a live id", carry + handsOut(1, "id"), "id", ""},
		{"two ids that were cut alike", carry + handsOut(1, "id") + handsOut(2, "id"), "id", "second: cut message"},
	} {
		t.Run(test.name, func(t *testing.T) {
			remote := testkit.ServeResults(t, func(m mcp.Message) string { return fmt.Sprintf(`{%q:"live-%s"}`, test.liveKey, m.ID) })
			player, _ := newPlayer(client.Target{Remote: remote})
			outcome, sent := play(t, player, test.transcript+sendsBack)
			testkit.Equal(t, problemsOf(outcome), test.wantProblems)
			testkit.Lacks(t, sent, "more chars")
		})
	}
}

func TestALivePlaceholderIsNotFilled(t *testing.T) {
	remote := testkit.ServeResults(t, func(mcp.Message) string { return `{"nextCursor":"[redacted:key]"}` })
	player, warnings := newPlayer(client.Target{Remote: remote})
	player.Fill = map[string]string{"key": "secret"}
	_, sent := play(t, player, `
		> {"id":1,"method":"list"}
		< {"id":1,"result":{"nextCursor":"a"}}
		> {"id":2,"method":"list","params":{"cursor":"a"}}
		< {"id":2,"result":{}}`)
	testkit.Matches(t, sent, `"cursor":"\[redacted:key\]"`)
	testkit.Equal(t, warnings.String(), "")
}
