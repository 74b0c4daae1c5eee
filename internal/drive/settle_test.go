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

// withTimes gives each line of a transcript a time. A line such as "5s" is a pause.
func withTimes(transcript string) string {
	var timed strings.Builder
	now := time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	for line := range strings.Lines(testkit.Tape(transcript)) {
		if pause, err := time.ParseDuration(strings.TrimSpace(line)); err == nil {
			now = now.Add(pause)
		} else {
			fmt.Fprintf(&timed, `{"time":%q,%s`, now.Format(tape.TimeLayout), line[1:])
		}
	}
	return timed.String()
}

func TestWhereTheServerGetsTimeToSettle(t *testing.T) {
	const (
		initialized = `> {"method":"notifications/initialized"}` + "\n"
		roots       = `< {"id":0,"method":"roots/list"}` + "\n" + `> {"id":0,"result":{"roots":[]}}` + "\n"
		changed     = `< {"method":"notifications/tools/list_changed"}` + "\n"
	)
	call := func(tool, text string) string {
		return testkit.ToolCall(1, tool, `{}`, fmt.Sprintf(`{"text":%q}`, text))
	}
	a, b := call("a", ""), call("b", "")
	tests := []struct{ name, transcript, want string }{
		{"a script", withTimes(initialized + a + "10ms" + b), ""},
		{"after roots", withTimes(roots + "1s" + a), "1s before tools/call a"},
		{"after initialized, and a quick call", withTimes(initialized + a + "1m" + b + "1m" + a + "1m" + a), "2s before tools/call b"},
		{"a single pause", withTimes(a + "1.5s" + b), "1.5s before tools/call b"},
		{"an agent that thinks", withTimes(strings.Repeat(a+"5s", 100)), ""},
		{"a job of that agent's", withTimes(a + "5s" + a + "5s" + call("export", "queued") + "9s" + b), "5s before tools/call b"},
		{"a notification", withTimes(a + "1s\n" + changed + b), "notifications/tools/list_changed before tools/call b"},
		{"no times", initialized + a + b, ""},
		{"no times, roots", roots + a + b, "1s before tools/call a"},
		{"no times, a notification", a + changed + b, "notifications/tools/list_changed before tools/call b"},
		{"no times, a job", call("start", "") + call("result", "42"), "1s before tools/call result"},
		{"no times, a job that was not done", call("start", "") + call("result", "running"), ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, drive.Waits(testkit.Load(t, test.transcript).Sessions[0]), test.want)
		})
	}
}

func TestTheNextCallFollowsTheNotification(t *testing.T) {
	const changed = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
	player, _ := newPlayer(client.Target{Command: testkit.Scripted(map[string]string{"a": testkit.Answer + "\n" + changed + "\n"})})
	session := testkit.Load(t, testkit.ToolCall(1, "a", `{}`, `{}`)+"< "+changed+testkit.ToolCall(2, "b", `{}`, `{}`)).Sessions[0]
	var traffic strings.Builder
	_, err := player.Play(t.Context(), session, session.Calls, drive.Options{OnLine: func(line *tape.Line) { traffic.Write(line.Msg) }})
	testkit.Must(t, err)
	testkit.Matches(t, traffic.String(), `list_changed.*"name":"b"`)
}

func TestATaskIsPolledUntilItHasTakenTheReplies(t *testing.T) {
	var polls atomic.Int32
	player, _ := newPlayer(client.Target{Remote: testkit.ServeResults(t, func(request mcp.Message) string {
		switch {
		case request.Method == mcp.UpdateTask:
			return string(rawjson.Get(request.Params, "inputResponses"))
		case polls.Add(1) < 4:
			return `{"taskId":"t","status":"input_required","inputRequests":{"fresh":{}}}`
		}
		return `{"status":"completed"}`
	})})
	outcome, _ := play(t, player, `
		> {"id":1,"method":"tasks/get","params":{"taskId":"t"}}
		< {"id":1,"result":{"taskId":"t","status":"input_required","inputRequests":{"old":{}}}}
		> {"id":2,"method":"tasks/update","params":{"taskId":"t","inputResponses":{"old":1}}}
		< {"id":2,"result":{}}
		> {"id":3,"method":"tasks/get","params":{"taskId":"t"}}
		< {"id":3,"result":{"status":"completed"}}`)
	testkit.Equal(t, string(outcome.Results[1].Live.Result), `{"fresh":1}`)
	testkit.Equal(t, string(outcome.Results[2].Live.Result), `{"status":"completed"}`)
}
