package drive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// httpCall returns the two lines of a call whose answer came with that HTTP status.
func httpCall(id int, method, params string, status int) string {
	request := fmt.Sprintf(`{"from":"client","http":{"exchange":%d},"msg":{"id":%[1]d,"method":%q,"params":%s}}`,
		id, method, params)
	answer := fmt.Sprintf(`{"from":"server","http":{"exchange":%d,"status":%d}}`, id, status)
	if status == 200 {
		answer = fmt.Sprintf(`{"from":"server","http":{"exchange":%d,"status":200},"msg":{"id":%[1]d,"result":{}}}`, id)
	}
	return request + "\n" + answer + "\n"
}

func rerecording(t *testing.T, old, fresh string) *drive.Rerecording {
	t.Helper()
	return drive.NewRerecording(testkit.Load(t, old), testkit.Load(t, fresh))
}

func TestWhichAnswersAreRefusals(t *testing.T) {
	tests := []struct {
		method      string
		old, status int
		want        string
	}{
		{"m", 200, 401, "the server answered m with HTTP 401 Unauthorized"},
		{"m", 200, 429, "the server answered m with HTTP 429 Too Many Requests"},
		{"m", 401, 503, "the server answered m with HTTP 503 Service Unavailable"},
		{"m", 500, 500, "<nil>"},
		{"m", 200, 400, "<nil>"},
		{"server/discover", 200, 503, "the server answered server/discover with HTTP 503 Service Unavailable"},
		{"initialize", 200, 429, "the server answered initialize with HTTP 429 Too Many Requests"},
		{"initialize", 500, 500, "<nil>"},
	}
	for _, test := range tests {
		again := rerecording(t, httpCall(1, test.method, "{}", test.old), httpCall(1, test.method, "{}", test.status))
		testkit.Equal(t, fmt.Sprint(again.Refusal()), test.want)
	}
}

func TestAFailedProbeOfAnOlderServerIsNoRefusal(t *testing.T) {
	work := httpCall(2, "initialize", "{}", 200) + httpCall(3, "m", "{}", 200)
	again := rerecording(t, work, httpCall(1, "server/discover", "{}", 500)+work)
	testkit.Equal(t, fmt.Sprint(again.Refusal()), "<nil>")
}

func TestAnAnswerWithoutARequestIsNoCallToLose(t *testing.T) {
	work := httpCall(1, "m", "{}", 200)
	stray := `{"from":"server","msg":{"id":"server-error","error":{"code":-32600,"message":"no session"}}}` + "\n"
	testkit.Equal(t, len(rerecording(t, stray+work, work).Dropped()), 0)
}

func TestASessionWithOnlyAHandshakeKeepsItsName(t *testing.T) {
	tapeNamed := func(name string) string {
		header := `{"session":"%d","tape":1,"name":%q}` + "\n"
		return fmt.Sprintf(header, 1, name) + httpCall(1, "initialize", "{}", 200) +
			fmt.Sprintf(header, 2, name) + httpCall(1, "m", "{}", 200)
	}
	var got strings.Builder
	for _, line := range rerecording(t, tapeNamed("shop"), tapeNamed("node")).Lines(true) {
		fmt.Fprintf(&got, "%s\n", line.Bytes())
	}
	testkit.Equal(t, got.String(), tapeNamed("shop"))
}

func TestCallsArePairedByParamsAndThenByOrder(t *testing.T) {
	old := httpCall(1, "get", `{"id":"missing"}`, 404) +
		httpCall(2, "get", `{"id":"minted-1"}`, 200) +
		httpCall(3, "gone", `{}`, 200)
	fresh := httpCall(1, "get", `{"id":"minted-2"}`, 404) +
		httpCall(2, "get", `{"id":"missing"}`, 404) +
		httpCall(3, "added", `{}`, 404)
	again := rerecording(t, old, fresh)

	describe := func(calls []*tape.Call) (text string) {
		for _, call := range calls {
			text += call.Label + string(call.Params)
		}
		return text
	}
	testkit.Equal(t, describe(again.BecameErrors()), `get{"id":"minted-2"}`)
	testkit.Equal(t, describe(again.Dropped()), `gone{}`)
}

func TestANewSessionInheritsOnlyFromTheSessionsThatItRepeats(t *testing.T) {
	old := `{"session":"1","tape":1,"name":"shop"}` + "\n" + `{"ignore":".a"}` + "\n" + httpCall(1, "a", "{}", 200) +
		`{"session":"2","tape":1,"name":"bank"}` + "\n" + `{"ignore":".b"}` + "\n" + `{"ignore":".c"}` + "\n" +
		httpCall(1, "b", "{}", 200)
	fresh := `{"session":"x","tape":1,"name":"node"}` + "\n" + `{"ignore":".c"}` + "\n" + httpCall(1, "b", "{}", 200)

	var got []string
	for _, line := range rerecording(t, old, fresh).Lines(true) {
		if line.From == "" {
			got = append(got, string(line.Bytes()))
		}
	}
	testkit.Equal(t, strings.Join(got, " "),
		`{"session":"x","tape":1,"name":"bank"} {"session":"x","ignore":".b"} {"ignore":".c"}`)
}
