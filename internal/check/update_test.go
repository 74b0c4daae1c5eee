package check_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

// A response is what a server says over HTTP.
type response struct {
	status int
	body   string
}

// responding returns a server that has a handshake, and gives responseTo's response to any other request or batch.
func responding(t *testing.T, responseTo func(mcp.Message) response) client.Target {
	return client.Target{Remote: testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch requests := mcp.RequestsIn(body); {
		case len(requests) == 0:
			w.WriteHeader(http.StatusAccepted)
		case requests[0].Method == mcp.Initialize:
			_, _ = w.Write(mcp.NewResult(requests[0].ID, []byte(`{}`)))
		default:
			given := responseTo(requests[0])
			w.WriteHeader(given.status)
			_, _ = io.WriteString(w, given.body)
		}
	})}
}

// exchange returns the lines that a recorder writes for a request and its response.
func exchange(request string, given response) string {
	content := ""
	if json.Valid([]byte(given.body)) {
		content = `,"msg":` + given.body
	} else if given.body != "" {
		content = fmt.Sprintf(`,"text":%q`, given.body)
	}
	return fmt.Sprintf(`{"from":"client","http":{"exchange":1,"method":"POST"},"msg":%s}
		{"from":"server","http":{"exchange":1,"status":%d}%s}`, request, given.status, content)
}

func TestUpdateBetweenAnyTwoResponses(t *testing.T) {
	refusals := map[string]response{
		"a bare error":            {404, ``},
		"a page":                  {403, `<html>`},
		"JSON that is no message": {405, `{"detail":"no"}`},
		"a null id":               {400, `{"id":null,"error":{"code":1}}`},
		"no id":                   {400, `{"error":{"code":2}}`},
	}
	for request, answer := range map[string]string{
		`{"id":1,"method":"a"}`:                         `{"id":1,"result":{}}`,
		`[{"id":1,"method":"a"},{"id":2,"method":"b"}]`: `[{"id":1,"result":{}},{"id":2,"result":{}}]`,
	} {
		live := map[string]response{"an answer": {200, answer}}
		recorded := map[string]response{"an answer": {200, answer}, "a 401": {401, ``}, "a 500": {500, `oops`}}
		for name, given := range refusals {
			live[name] = given
			recorded[name] = given
		}
		for liveName, now := range live {
			server := responding(t, func(mcp.Message) response { return now })
			for recordedName, was := range recorded {
				if was == now {
					continue
				}
				t.Run(fmt.Sprintf("%s becomes %s for %s", recordedName, liveName, request), func(t *testing.T) {
					updated := runCheck(t, server, exchange(request, was), check.Job{Update: true})
					for line := range strings.Lines(strings.TrimSpace(updated.rewritten)) {
						testkit.Equal(t, json.Valid([]byte(line)), true)
					}
					calls := strings.Count(request, "method")
					testkit.Matches(t, updated.printed, `0 failed, \d updated`)
					testkit.Equal(t, runCheck(t, server, updated.rewritten, check.Job{}).Passed, calls)
					if now.status == http.StatusOK {
						testkit.Matches(t, updated.rewritten, `"status":200`)
					}
				})
			}
		}
	}
}

func TestUpdateKeepsTheAnswersFromARefusalOn(t *testing.T) {
	for _, status := range []int{401, 429, 500, 503} {
		server := responding(t, func(m mcp.Message) response {
			if m.Name == "refused" {
				return response{status, `{"id":null,"error":{"code":1}}`}
			}
			return response{200, string(mcp.NewResult(m.ID, []byte(`{"n":2}`)))}
		})
		rest := testkit.ToolCall(2, "refused", `{}`, `{"n":1}`) + testkit.ToolCall(3, "after", `{}`, `{"n":1}`)
		result := runCheck(t, server, testkit.ToolCall(1, "before", `{}`, `{"n":1}`)+rest, check.Job{Update: true})
		testkit.Equal(t, result.rewritten, testkit.Tape(testkit.ToolCall(1, "before", `{}`, `{"n":2}`)+rest))
		testkit.Matches(t, result.printed,
			fmt.Sprint("was kept, since the server turned tools/call refused away with HTTP ", status), `2 failed, 1 updated`)
	}
}

func TestUpdateAcceptsNoErrorFromAServerThatThenCrashes(t *testing.T) {
	transcript := testkit.ToolCall(1, "nosuch", `{}`, `{}`) + testkit.ToolCall(2, "fire", `{"now":"yes"}`, `{}`)
	result := runCheck(t, peer, transcript, check.Job{Update: true})
	testkit.Equal(t, result.rewritten, testkit.Tape(transcript))
	testkit.Matches(t, result.printed, `was kept, since the run was cut short at tools/call fire: the server exited with code 3`)
}

func TestLearnTakesNothingFromARunThatWasTurnedAway(t *testing.T) {
	var saved atomic.Int32
	var refusedOnce atomic.Bool
	server := responding(t, func(m mcp.Message) response {
		if m.Name == "save" && !refusedOnce.Swap(true) {
			return response{429, ``}
		}
		if m.Name == "save" {
			saved.Add(1)
		}
		return response{200, string(mcp.NewResult(m.ID, fmt.Appendf(nil, `{"count":%d}`, saved.Load())))}
	})
	transcript := testkit.ToolCall(1, "save", `{}`, `{"count":1}`) + testkit.ToolCall(2, "count", `{}`, `{"count":1}`)
	result := runCheck(t, server, transcript, check.Job{Learn: true})
	testkit.Equal(t, result.rewritten, testkit.Tape(transcript))
	testkit.Matches(t, result.printed, `away with HTTP 429; nothing was learned from there on`, `2 failed`)
}

func TestUpdateMarksALineAsCutOnlyWhileItIs(t *testing.T) {
	const request = `> {"id":1,"method":"list"}` + "\n"
	for _, test := range []struct{ name, recorded, live, want string }{
		{
			"a cut text", `{"t":"a…[2 more chars]"}`, `{"t":"abcd"}`,
			`{"from":"server","msg":{"jsonrpc":"2.0","id":1,"result":{"t":"abcd"}}}`,
		},
		{
			"a cut cursor, which later requests refer to", `{"nextCursor":"a…[2 more chars]"}`, `{"nextCursor":"abc","n":1}`,
			`{"from":"server","cut":true,"msg":{"jsonrpc":"2.0","id":1,"result":{"nextCursor":"a…[2 more chars]","n":1}}}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			transcript := request + `{"from":"server","cut":true,"msg":{"id":1,"result":` + test.recorded + `}}`
			result := runCheck(t, answering(t, test.live), transcript, check.Job{Update: true})
			testkit.Equal(t, result.rewritten, testkit.Tape(request+test.want))
		})
	}
}

func TestUpdateKeepsTheAnswerThatACutReplyLedTo(t *testing.T) {
	const transcript = `> {"id":1,"method":"tools/call","params":{"name":"deploy"}}
		< {"id":5,"method":"elicitation/create"}
		{"from":"client","cut":true,"msg":{"id":5,"result":{"action":"a…[5 more chars]"}}}
		< {"id":1,"result":{}}`
	result := runCheck(t, peer, transcript, check.Job{Update: true})
	testkit.Equal(t, result.rewritten, testkit.Tape(transcript))
	testkit.Matches(t, result.printed, `did not reach the server`, `the recorded reply was not sent`, `0 passed, 2 failed`)
}

func TestUpdateSaysWhenALiveTextBecomesAPlaceholder(t *testing.T) {
	result := runCheck(t, answering(t, `{"v":"[redacted:x]"}`), testkit.ToolCall(1, "t", `{}`, `{"v":"real"}`), check.Job{Update: true})
	testkit.Matches(t, result.printed, `on the tape matches any value`, `1 updated`)
}

func TestAFailureFollowsTheCallThatFirstGaveItsValue(t *testing.T) {
	transcript := testkit.ToolCall(1, "create_user", `{}`, `{"id":1}`) +
		testkit.ToolCall(2, "create_team", `{}`, `{"id":1}`) +
		testkit.ToolCall(3, "open", `{}`, `{"id":"old-id"}`) +
		testkit.ToolCall(4, "get", `{"user_id":1}`, `{}`) +
		testkit.ToolCall(5, "get", `{"limit":1}`, `{}`) +
		testkit.ToolCall(6, "get", `{"q":"old-id"}`, `{"id":"old-id"}`) +
		testkit.ToolCall(7, "get", `{"q":"old-id"}`, `{}`)
	var follows []int
	for _, v := range runCheck(t, answering(t, `{"id":9}`), transcript, check.Job{}).Sessions[0].Calls {
		follows = append(follows, v.Follows)
	}
	testkit.Equal(t, fmt.Sprint(follows), "[0 0 0 1 0 3 3]")
}
