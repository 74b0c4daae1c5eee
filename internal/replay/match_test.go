package replay_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

// Each of these requests matches in step 1 of docs/replay.md: silently, and even under Strict.
func TestExactMatches(t *testing.T) {
	counter := recorded(tool("next", `{}`), `1`) + recorded(tool("next", `{}`), `2`)
	compact := tool("format", `{"text":"{\"a\":1,\"b\":2}"}`)
	spaced := tool("format", `{"text":"{ \"a\": 1, \"b\": 2 }"}`)
	reordered := tool("format", `{"text":"{\"b\":2,\"a\":1}"}`)
	spellings := recorded(compact, `"compact"`) + recorded(spaced, `"spaced"`) + recorded(reordered, `"reordered"`)
	tests := []struct {
		name, tape string
		steps      []step
	}{
		{
			"equal requests are answered in order, and then the last answer repeats", counter,
			[]step{{tool("next", `{}`), `1`}, {tool("next", `{}`), `2`}, {tool("next", `{}`), `2`}},
		},
		{
			"equal requests of several sessions are pooled",
			header + recorded(tool("next", `{}`), `1`) + header + recorded(tool("next", `{}`), `2`),
			[]step{{tool("next", `{}`), `1`}, {tool("next", `{}`), `2`}, {tool("next", `{}`), `2`}},
		},
		{
			"different requests may come in any order",
			recorded(tool("get", `{"n":1}`), `"one"`) + recorded(tool("get", `{"n":2}`), `"two"`),
			[]step{{tool("get", `{"n":2}`), `"two"`}, {tool("get", `{"n":1}`), `"one"`}},
		},
		{
			"key order and _meta do not count", recorded(tool("sum", `{"a":1,"b":2}`), `3`),
			[]step{{request("tools/call", `{"_meta":{"x":1},"arguments":{"b":2,"a":1},"name":"sum"}`), `3`}},
		},
		{
			"JSON text may have other spacing or key order", recorded(compact, `"formatted"`),
			[]step{{spaced, `"formatted"`}, {reordered, `"formatted"`}},
		},
		{
			"each recorded spelling of JSON text gets its own answer", spellings,
			[]step{{compact, `"compact"`}, {spaced, `"spaced"`}, {reordered, `"reordered"`}},
		},
		{
			"each recorded spelling gets its own answer in any order", spellings,
			[]step{{reordered, `"reordered"`}, {spaced, `"spaced"`}, {spaced, `"spaced"`}, {compact, `"compact"`}},
		},
		{
			"a spelling that was not recorded gets the first answer", spellings,
			[]step{{tool("format", `{"text":"{\"b\": 2, \"a\": 1}"}`), `"compact"`}},
		},
		{
			"a placeholder matches any value", recorded(tool("login", `{"pin":"[redacted:pin]"}`), `"welcome"`),
			[]step{{tool("login", `{"pin":"1234"}`), `"welcome"`}, {tool("login", `{"pin":"5678"}`), `"welcome"`}},
		},
		{
			"a text may have a placeholder and be cut short",
			recorded(tool("put", `{"text":"other"}`), `1`) +
				recorded(tool("put", `{"text":"a [redacted:k] b…[2 more chars]"}`), `2`),
			[]step{{tool("put", `{"text":"a key bcd"}`), `2`}},
		},
		{
			"a placeholder may be part of a resource's URI",
			recorded(request("resources/read", `{"uri":"db://[redacted:user]/rows"}`), `"rows"`),
			[]step{{request("resources/read", `{"uri":"db://ann/rows"}`), `"rows"`}},
		},
		{
			"a rule on the tape ignores an argument",
			header + `{"ignore":".params.arguments.at"}` + "\n" +
				recorded(tool("log", `{"at":1,"n":1}`), `"one"`) + recorded(tool("log", `{"at":2,"n":2}`), `"two"`),
			[]step{{tool("log", `{"at":9,"n":2}`), `"two"`}, {tool("log", `{"at":9,"n":1}`), `"one"`}},
		},
		{
			"under a rule, a recorded value is preferred to a placeholder",
			header + `{"ignore":"at"}` + "\n" +
				recorded(tool("get", `{"at":1,"q":"[redacted:q]"}`), `"hidden"`) +
				recorded(tool("get", `{"at":2,"q":"a"}`), `"a"`),
			[]step{{tool("get", `{"at":9,"q":"a"}`), `"a"`}, {tool("get", `{"at":9,"q":"b"}`), `"hidden"`}},
		},
		{
			"beside another placeholder, a recorded value is preferred to a placeholder",
			recorded(tool("get", `{"pin":"[redacted:pin]","q":"[redacted:q]"}`), `"hidden"`) +
				recorded(tool("get", `{"pin":"[redacted:pin]","q":"a"}`), `"a"`),
			[]step{{tool("get", `{"pin":"1","q":"a"}`), `"a"`}, {tool("get", `{"pin":"1","q":"a"}`), `"a"`}},
		},
		{
			"a call with only ignored arguments equals one with none",
			header + `{"ignore":"at"}` + "\n" +
				recorded(tool("list", `{"all":true}`), `"all"`) + recorded(tool("list", `{}`), `"some"`),
			[]step{{tool("list", `{"at":9}`), `"some"`}},
		},
		{
			"an equal request is preferred to one that is equal under a rule",
			header + `{"ignore":".params.arguments.at"}` + "\n" +
				recorded(tool("log", `{"at":1}`), `"first"`) + recorded(tool("log", `{"at":2}`), `"second"`),
			[]step{{tool("log", `{"at":2}`), `"second"`}},
		},
		{
			"a call that is equal under a rule is not used twice while another is unused",
			header + `{"ignore":"at"}` + "\n" +
				recorded(tool("log", `{"at":1}`), `"first"`) + recorded(tool("log", `{"at":2}`), `"second"`),
			[]step{{tool("log", `{"at":1}`), `"first"`}, {tool("log", `{"at":9}`), `"second"`}},
		},
		{
			"a call that is equal under a rule is preferred to a nearer success",
			header + `{"ignore":"a,b"}` + "\n" + recorded(tool("f", `{"a":1,"b":1,"c":1}`), `{"isError":true}`) +
				header + recorded(tool("f", `{"a":2,"b":2,"c":2}`), `"other"`),
			[]step{{tool("f", `{"a":2,"b":2,"c":1.0}`), `{"isError":true}`}},
		},
		{
			"a rule may select its calls by their answers",
			header + `{"normalize":"select(.result.folds) | .params.arguments.q |= ascii_downcase"}` + "\n" +
				recorded(tool("find", `{"q":"Ab"}`), `{"folds":false}`) +
				recorded(tool("find", `{"q":"aB"}`), `{"folds":true}`),
			[]step{{tool("find", `{"q":"AB"}`), `{"folds":true}`}},
		},
		{
			"an elicitation id does not count",
			recorded(request("go", `{"elicitationId":"a","n":1}`), `1`) +
				recorded(request("go", `{"elicitationId":"b"}`), `2`),
			[]step{{request("go", `{"elicitationId":"b","n":1}`), `1`}},
		},
		{
			"a cut value matches by its start and its length",
			recorded(tool("put", `{"text":"a…[1 more chars]"}`), `1`) +
				recorded(tool("put", `{"text":"a…[2 more chars]"}`), `2`),
			[]step{{tool("put", `{"text":"a😀"}`), `2`}, {tool("put", `{"text":"ab"}`), `1`}},
		},
		{
			"each session's directory stands for the current one",
			`{"tape":1,"cwd":"/old/a"}` + "\n" + recorded(request("resources/read", `{"uri":"file:///old/a/x"}`), `1`) +
				`{"tape":1,"cwd":"/old/b"}` + "\n" + recorded(request("resources/read", `{"uri":"file:///old/b/y"}`), `2`),
			[]step{{request("resources/read", `{"uri":"file://`+filepath.ToSlash(fsutil.Cwd())+`/y"}`), `2`}},
		},
		{
			"the session that fits the earlier requests is preferred",
			header + recorded(tool("login", `{"user":"ann"}`), `"hi"`) + recorded(tool("whoami", `{}`), `"ann"`) +
				header + recorded(tool("login", `{"user":"bob"}`), `"hi"`) + recorded(tool("whoami", `{}`), `"bob"`),
			[]step{{tool("login", `{"user":"bob"}`), `"hi"`}, {tool("whoami", `{}`), `"bob"`}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{Strict: true})
			c.expect(test.steps...)
			testkit.Equal(t, c.warnings.String(), "")
			testkit.Equal(t, c.server.Misses(), 0)
		})
	}
}

func TestTheSameVersionAndCapabilitiesArePreferred(t *testing.T) {
	list := func(version, capabilities string) string {
		return request("tools/list", fmt.Sprintf(`{"_meta":{%q:%q,%q:%s}}`,
			mcp.MetaVersion, version, mcp.MetaCapabilities, capabilities))
	}
	transcript := recorded(list("2026-07-28", `{}`), `"plain"`) +
		recorded(list("2026-07-28", `{"sampling":{},"roots":{}}`), `"capable"`) +
		recorded(list("2027-01-01", `{}`), `"newer"`)
	connect(t, transcript, replay.Options{Strict: true}).expect(
		step{list("2027-01-01", `{}`), `"newer"`},
		step{list("2026-07-28", `{"roots":{},"sampling":{}}`), `"capable"`},
		step{list("2026-07-28", `{}`), `"plain"`},
	)
}

func TestApproximateMatches(t *testing.T) {
	const warning = "tools/call find: no exact match; answering from call %d (tools/call find), which differs at %s\n"
	failed := "> " + tool("find", `{"q":"a"}`) + "\n" + `< {"id":1,"error":{"code":1,"message":"no"}}` + "\n"
	tests := []struct {
		name, tape string
		steps      []step
		warnings   string
	}{
		{
			"the nearest params win",
			recorded(tool("find", `{"q":"a","n":1}`), `"far"`) + recorded(tool("find", `{"q":"b","n":2}`), `"near"`),
			[]step{{tool("find", `{"q":"c","n":2}`), `"near"`}},
			fmt.Sprintf(warning, 2, ".params.arguments.q"),
		},
		{
			"further differences are counted", recorded(tool("find", `{"a":1,"b":1,"c":1}`), `"found"`),
			[]step{{tool("find", `{"a":2,"b":2,"c":2}`), `"found"`}},
			fmt.Sprintf(warning, 1, ".params.arguments.a and 2 more"),
		},
		{
			"a success is preferred to an error", failed + recorded(tool("find", `{"q":"b"}`), `"found"`),
			[]step{{tool("find", `{"q":"c"}`), `"found"`}},
			fmt.Sprintf(warning, 2, ".params.arguments.q"),
		},
		{
			"equally near calls take turns",
			recorded(tool("find", `{"q":"a"}`), `1`) + recorded(tool("find", `{"q":"b"}`), `2`),
			[]step{{tool("find", `{"q":"x"}`), `1`}, {tool("find", `{"q":"y"}`), `2`}},
			fmt.Sprintf(warning, 1, ".params.arguments.q") + fmt.Sprintf(warning, 2, ".params.arguments.q"),
		},
		{
			"a later exact request still gets the first answer",
			recorded(tool("find", `{"q":"a"}`), `1`) + recorded(tool("find", `{"q":"a"}`), `2`),
			[]step{{tool("find", `{"q":"x"}`), `1`}, {tool("find", `{"q":"a"}`), `1`}, {tool("find", `{"q":"a"}`), `2`}},
			fmt.Sprintf(warning, 1, ".params.arguments.q"),
		},
		{
			"a rule applies only to its own session",
			header + `{"ignore":".params.arguments.q"}` + "\n" + recorded(tool("other", `{}`), `0`) +
				header + recorded(tool("find", `{"q":"a"}`), `1`),
			[]step{{tool("find", `{"q":"x"}`), `1`}},
			fmt.Sprintf(warning, 2, ".params.arguments.q"),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, test.tape, replay.Options{})
			c.expect(test.steps...)
			testkit.Equal(t, c.warnings.String(), test.warnings)
			testkit.Equal(t, c.server.Misses(), 0)
		})
	}
}

func TestMisses(t *testing.T) {
	const otherParams = `^-32602 mcptape: .*: these params are not on the tape; ` +
		`the nearest is call \d+ \(.*\), which differs at `
	resume := func(state, action string) string {
		const params = `{"name":"deploy","requestState":%q,"inputResponses":{"sure":{"action":%q}}}`
		return request("tools/call", fmt.Sprintf(params, state, action))
	}
	transcript := recorded(tool("search", `{"q":"a"}`), `{}`) +
		recorded(request("resources/read", `{"uri":"note://a"}`), `{}`) +
		recorded(request("tools/list", `{"cursor":"page2"}`), `{}`) +
		recorded(request("tasks/get", `{"taskId":"t1"}`), `{}`) +
		recorded(resume("s1", "accept"), `{}`)
	tests := []struct {
		name       string
		strict     bool
		send, want string
	}{
		{"other arguments, under Strict", true, tool("search", `{"q":"b"}`), otherParams + `\.params\.arguments\.q$`},
		{"another cursor", false, request("tools/list", `{"cursor":"page3"}`), otherParams + `\.params\.cursor$`},
		{"no cursor", false, request("tools/list", `{}`), otherParams + `\.params\.cursor$`},
		{"another task", false, request("tasks/get", `{"taskId":"t2"}`), otherParams + `\.params\.taskId$`},
		{"another requestState", false, resume("s2", "accept"), otherParams + `\.params\.requestState$`},
		{"other inputResponses", false, resume("s1", "decline"), otherParams + `\.params\.inputResponses\.sure\.action$`},
		{
			"another tool", false, tool("searches", `{"q":"a"}`),
			`^-32602 .*: not on the tape; the nearest is tools/call search, which differs at \.params\.name$`,
		},
		{
			"another resource", false, request("resources/read", `{"uri":"note://b"}`),
			`^-32602 .*: not on the tape; the nearest is resources/read note://a, which differs at \.params\.uri$`,
		},
		{
			"a live placeholder in a name", false, tool("[redacted:x]", `{"q":"a"}`),
			`^-32602 .*: not on the tape; the nearest is tools/call \w+, which differs at \.params\.name$`,
		},
		{
			"another method", false, request("prompts/list", `{}`),
			`^-32601 mcptape: prompts/list: not on the tape; the nearest is tools/list, which differs at \.method$`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, transcript, replay.Options{Strict: test.strict})
			testkit.Matches(t, c.outline(test.send), test.want)
			testkit.Matches(t, c.warnings.String(), "not on the tape")
			testkit.Equal(t, c.server.Misses(), 1)
		})
	}
}

func TestARuleThatFailsIsAMiss(t *testing.T) {
	transcript := header + `{"normalize":".params"}` + "\n" + recorded(tool("find", `{"q":"a"}`), `1`)
	c := connect(t, transcript, replay.Options{})
	testkit.Matches(t, c.outline(tool("find", `{"q":"b"}`)), `^-32603 mcptape: tools/call find: .*must give the whole call`)
	testkit.Equal(t, c.server.Misses(), 1)
}

func TestAMovedDirectory(t *testing.T) {
	read := func(dir string) string { return tool("read", fmt.Sprintf(`{"path":"%s/a.txt"}`, dir)) }
	const then = "/home/dev/app"
	now := fsutil.Cwd()
	transcript := `{"tape":1,"cwd":"/home/dev/app"}` + "\n" +
		recorded(read(then), `"read /home/dev/app/a.txt"`) + recorded(tool("pwd", `{}`), `"/home/dev/app"`)
	dirs := map[string]string{"a client in the current directory": now, "a client with the recorded paths": then}
	for name, dir := range dirs {
		t.Run(name, func(t *testing.T) {
			connect(t, transcript, replay.Options{Strict: true}).expect(
				step{read(dir), `"read ` + dir + `/a.txt"`},
				step{tool("pwd", `{}`), `"` + dir + `"`},
			)
		})
	}
}
