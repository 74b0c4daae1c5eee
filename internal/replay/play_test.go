package replay_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

const (
	elicit  = "elicitation/create"
	sample  = "sampling/createMessage"
	accept  = `"result":{"action":"accept"}`
	decline = `"result":{"action":"decline"}`
)

// asked returns the transcript of a request from the server, and the client's reply.
func asked(method, reply string) string {
	return fmt.Sprintf(`< {"id":"s","method":%q}`+"\n"+`> {"id":"s",%s}`, method, reply)
}

// notification returns the transcript of a notification from the server.
func notification(name, params string) string {
	return fmt.Sprintf(`< {"jsonrpc":"2.0","method":"notifications/%s","params":%s}`+"\n", name, params)
}

func TestMessagesGetTheLiveIDAndProgressToken(t *testing.T) {
	c := connect(t, `
		> {"id":1,"method":"work","params":{"_meta":{"progressToken":"old"}}}
		< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"old","progress":1}}
		< {"id":1,"result":{}}`, replay.Options{})
	testkit.Equal(t, c.send(`{"id":"x","method":"work","params":{"_meta":{"progressToken":7}}}`),
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":7,"progress":1}}`+"\n"+
			`{"id":"x","result":{},"jsonrpc":"2.0"}`)
	testkit.Equal(t, c.outline(`{"id":2,"method":"work"}`), `{}`) // without a token, no progress
}

func TestRepliesToTheServersRequests(t *testing.T) {
	const (
		failed  = "-32602 mcptape: tools/call go: "
		hello   = `"result":{"text":"hello"}`
		goodbye = `"result":{"text":"goodbye"}`
	)
	call := tool("go", `{}`)
	accepted := recorded(call, `"done"`, asked(elicit, accept))
	sampled := recorded(call, `"done"`, asked(sample, hello))
	tests := []struct {
		name, tape string
		strict     bool
		replies    []string
		want       string
		warning    string
		misses     int
	}{
		{name: "the recorded reply", tape: accepted, replies: []string{accept}, want: elicit + `, "done"`},
		{
			name: "a user who declines is not told that it was done", tape: accepted, replies: []string{decline},
			want:    elicit + ", " + failed + "the reply to elicitation/create differs from the recorded one at .result.action",
			warning: "differs from the recorded one", misses: 1,
		},
		{
			name: "the reply chooses the recording", replies: []string{decline},
			tape: accepted + recorded(call, `"stopped"`, asked(elicit, decline), notification("message", `{}`)),
			want: elicit + `, notifications/message, "stopped"`,
		},
		{
			name: "a second reply chooses the recording", replies: []string{accept, decline},
			tape: recorded(call, `"both"`, asked(elicit, accept), asked(elicit, accept)) +
				recorded(call, `"neither"`, asked(elicit, decline), asked(elicit, decline)) +
				recorded(call, `"the first"`, asked(elicit, accept), asked(elicit, decline)),
			want: elicit + ", " + elicit + `, "the first"`,
		},
		{
			name: "another sample gets the recorded answer", tape: sampled, replies: []string{goodbye},
			want: sample + `, "done"`, warning: `at \.result\.text; answering as recorded`,
		},
		{
			name: "the call goes on after another sample", replies: []string{goodbye, accept},
			tape: recorded(call, `"done"`, asked(sample, hello), asked(elicit, accept)),
			want: sample + ", " + elicit + `, "done"`, warning: `\A.*answering as recorded\n\z`,
		},
		{
			name: "another sample is a miss under Strict", tape: sampled, strict: true, replies: []string{goodbye},
			want:    sample + ", " + failed + "the reply to sampling/createMessage differs from the recorded one at .result.text",
			warning: "differs from the recorded one", misses: 1,
		},
		{
			name: "nothing waits for roots", tape: recorded(call, `"done"`, asked("roots/list", `"result":{"roots":[]}`)),
			want: `roots/list, "done"`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{Strict: test.strict})
			c.replies = test.replies
			testkit.Equal(t, c.outline(call), test.want)
			testkit.Matches(t, c.warnings.String(), cmp.Or(test.warning, `\A\z`))
			testkit.Equal(t, c.server.Misses(), test.misses)
		})
	}
}

func TestARefusedSampleIsAMiss(t *testing.T) {
	c := connect(t, recorded(tool("go", `{}`), `"done"`, asked(sample, `"result":{"text":"hello"}`)), replay.Options{})
	c.replies = []string{`"error":{"code":-1,"message":"the user said no"}`}
	testkit.Matches(t, c.outline(tool("go", `{}`)), `-32602 .*the reply to sampling/createMessage differs`)
	testkit.Equal(t, c.server.Misses(), 1)
}

func TestAClientIsNotAskedWhatItCannotDo(t *testing.T) {
	transcript := recorded(tool("confirm", `{}`), `"done"`, asked(elicit, accept)) +
		recorded(tool("list", `{}`), `"done"`, asked("roots/list", `"result":{}`))
	c := connect(t, transcript, replay.Options{})
	c.send(initialize("2025-11-25", `{}`))
	const lacks = "the recorded answer needed elicitation/create, and this client lacks that capability"
	c.expect(
		step{tool("confirm", `{}`), "-32602 mcptape: tools/call confirm: " + lacks},
		step{tool("list", `{}`), `"done"`},
	)
}

func TestACallThatWaitsForAReply(t *testing.T) {
	const question = `{"id":1,"method":"elicitation/create","jsonrpc":"2.0"}` + "\n"
	call := tool("go", `{}`)
	transcript := recorded(call, `"done"`, asked(elicit, accept))

	t.Run("fails when the client leaves", func(t *testing.T) {
		server, _ := load(t, transcript, replay.Options{})
		var out testkit.Buffer
		testkit.Must(t, server.ServeStdio(strings.NewReader("\n"+call+"\n"), &out))
		testkit.Equal(t, out.String(), question+`{"jsonrpc":"2.0","id":1,"error":{"code":-32602,`+
			`"message":"mcptape: tools/call go: the client did not reply to elicitation/create"}}`+"\n")
	})

	t.Run("gets no answer once it is cancelled", func(t *testing.T) {
		c := connect(t, transcript, replay.Options{})
		var sent string
		c.Receive([]byte(call), false).Play(t.Context(), func(msg []byte) {
			sent += string(msg) + "\n"
			c.send(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
		})
		testkit.Equal(t, sent, question)
		testkit.Equal(t, c.server.Misses(), 0)
	})
}

func TestCallsWithoutAnOrdinaryAnswer(t *testing.T) {
	call := tool("slow", `{}`)
	cancelled := "> " + call + "\n" + `> {"method":"notifications/cancelled","params":{"requestId":1}}` + "\n"
	tests := []struct{ name, tape, want string }{
		{"never answered", "> " + call, `-32603 mcptape: call 1 was recorded without an answer (no answer)`},
		{"cancelled", cancelled, `-32603 mcptape: call 1 was recorded without an answer (cancelled)`},
		{"answered after it was cancelled", cancelled + `< {"id":1,"result":"late"}`, `"late"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, connect(t, test.tape, replay.Options{}).outline(call), test.want)
		})
	}
}

func TestMessagesBetweenCallsFollowWhatTheClientDid(t *testing.T) {
	const changed = `{"method":"notifications/roots/list_changed"}`
	transcript := recorded(tool("grow", `{}`), `"grown"`) + notification("tools/list_changed", `{}`) +
		"> " + changed + "\n" + asked("roots/list", `"result":{}`) + "\n" +
		"> " + changed + "\n" + notification("message", `{}`)
	connect(t, transcript, replay.Options{}).expect(
		step{changed, `roots/list`},
		step{tool("grow", `{}`), `"grown", notifications/tools/list_changed`},
		step{changed, `notifications/message`},
		step{changed, `notifications/message`},
	)
}

// The test runs on synctest's clock, so it takes no real time.
func TestRecordedTiming(t *testing.T) {
	const transcript = `
		{"time":"2026-03-01T09:00:00.000000Z","from":"client","msg":{"id":1,"method":"work"}}
		{"time":"2026-03-01T09:00:01.000000Z","from":"server","msg":{"method":"notifications/message"}}
		{"time":"2026-03-01T09:00:03.000000Z","from":"server","msg":{"id":1,"result":{}}}
		{"time":"2026-03-01T09:00:07.000000Z","from":"server","msg":{"method":"notifications/tools/list_changed"}}`
	for timing, want := range map[bool]string{false: "0s 0s 0s", true: "1s 3s 7s"} {
		server, _ := load(t, transcript, replay.Options{Timing: timing})
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			arrivals := make(chan time.Duration, 3)
			note := func([]byte) { arrivals <- time.Since(start) }
			server.NewClient(t.Context(), note).Receive([]byte(`{"id":1,"method":"work"}`), false).Play(t.Context(), note)
			testkit.Equal(t, fmt.Sprint(<-arrivals, <-arrivals, <-arrivals), want)
		})
	}
}
