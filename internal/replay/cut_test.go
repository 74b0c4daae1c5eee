package replay_test

import (
	"cmp"
	"testing"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestWhatWasCutShortIsNotServed(t *testing.T) {
	const (
		short   = `{"text":"a…[9 more chars]"}`
		because = ` cannot be replayed: the recorder cut a value in it short \(line \d\)`
	)
	cut := func(msg string) string { return `{"from":"server","cut":true,"msg":` + msg + "}\n" }
	call := tool("go", `{}`)
	hello := initialize("2025-11-25", `{}`)
	log := cut(`{"method":"notifications/message","params":` + short + `}`)
	tests := []struct{ name, tape, send, want, warning string }{
		{
			"an answer", "> " + call + "\n" + cut(`{"id":1,"result":`+short+`}`), call,
			`^-32603 .*the answer to call 1` + because, `the answer to call 1` + because,
		},
		{"text that only looks cut", recorded(call, short), call, `^\{"text":"a…`, ""},
		{
			"a whole answer in a batch with a cut one",
			"> " + call + "\n" + cut(`[{"id":1,"result":"whole"},{"id":2,"result":`+short+`}]`), call, `^"whole"$`, "",
		},
		{"a log during a call", recorded(call, `1`, log), call, `^1$`, `notifications/message` + because},
		{"a log after a call", recorded(call, `1`) + log, call, `^1$`, `notifications/message` + because},
		{
			"progress that is not asked for",
			recorded(call, `1`, cut(`{"method":"notifications/progress","params":`+short+`}`)), call, `^1$`, "",
		},
		{
			"a request that the answer depends on",
			recorded(call, `1`, cut(`{"id":7,"method":"elicitation/create","params":`+short+`}`), `> {"id":7,`+accept+`}`),
			call, `^-32602 .*elicitation/create` + because, because,
		},
		{
			"a request that nothing waits for",
			recorded(call, `1`, cut(`{"id":7,"method":"roots/list","params":`+short+`}`)),
			call, `^1$`, `roots/list` + because,
		},
		{
			"a handshake", "> " + hello + "\n" + cut(`{"id":1,"result":{"serverInfo":`+short+`}}`), hello,
			`"serverInfo":\{"name":"mcptape"`, because + `.*made-up`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{})
			testkit.Matches(t, c.outline(test.send), test.want)
			testkit.Matches(t, c.warnings.String(), cmp.Or(test.warning, `\A\z`))
			testkit.Equal(t, c.server.Misses() > 0, test.warning != "")
		})
	}
}
