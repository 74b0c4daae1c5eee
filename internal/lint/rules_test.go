package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

// A ruleCase is a tape with exactly one finding, whose "severity: message" matches want. If want is clean, it has none.
type ruleCase struct{ name, transcript, want string }

const (
	clean    = ""
	ping     = `"method":"ping"`
	integerN = `"properties":{"n":{"type":"integer"}}`
)

var (
	pingWithToken = client(`"id":1,"method":"ping","params":{"_meta":{"progressToken":9}}`)
	progress      = server(`"method":"notifications/progress","params":{"progressToken":9}`)
	cancel        = client(`"method":"notifications/cancelled","params":{"requestId":1}`)
	pong          = server(`"id":1,"result":{}`)
	batch         = `> [{"jsonrpc":"2.0","id":1,"method":"ping"}]` + "\n" + pong
)

// answered is a ping whose answer has the given members.
func answered(members string) string { return client(`"id":1,`+ping) + server(`"id":1,`+members) }

var ruleCases = map[string][]ruleCase{
	"stray-stdout": {
		{"a banner", `{"from":"server","text":"ready"}`, `^error: stdout has a line that is not JSON-RPC: "ready"$`},
		{"a JSON log line", `< {"level":"info"}`, `not JSON-RPC: {"level":"info"}$`},
		{"stderr", `{"from":"stderr","text":"ready"}`, clean},
	},
	"malformed-message": {
		{
			"a missing newline", answered(`"result":{}`) + `{"from":"server","omitted":"` + mcp.MissingNewline + `"}`,
			`^error: a message on stdout does not end with a newline: .*"result":\{\}\}$`,
		},
		{"text from the client", `{"from":"client","text":"hi"}`, `^error: the client sent text that is not JSON: "hi"$`},
		{"text as an HTTP 200", `{"from":"server","http":{"status":200},"text":"hi"}`, "the server sent text"},
		{"text as an HTTP 202", `{"from":"server","http":{"status":202},"text":"Accepted"}`, clean},
		{"JSON as an HTTP 500", `{"from":"server","http":{"status":500},"msg":{"detail":"down"}}`, clean},
		{"an empty batch", `> []`, "the batch is empty"},
		{"no kind of message", server(`"x":1`), "no request, notification or answer"},
		{"no jsonrpc", `> {"method":"notifications/initialized"}`, `lacks "jsonrpc": "2.0"`},
		{"a fraction as id", client(`"id":1.5,`+ping) + server(`"id":1.5,"error":{"code":1,"message":""}`), "not 1.5$"},
		{"a string as id", client(`"id":"a",`+ping) + server(`"id":"a","result":{}`), clean},
		{"a notification with an id", call(1, `"method":"notifications/initialized"`), "initialized has an id"},
		{"params as an array", call(1, ping+`,"params":[]`), "params must be an object"},
		{"a result and an error", answered(`"result":{},"error":{"code":1,"message":""}`), "both a result and an error"},
		{"a number as result", answered(`"result":1`), "the result must be an object"},
		{"an error without a code", answered(`"error":{"message":"no"}`), "needs an integer code and a message"},
		{"a modern result without its type", modernCall("tools/list", "{}"), "lacks resultType, which 2026-07-28"},
		{"a tool without a schema", listed(`"title":"Add"`), `the tool "add" needs a name, and an inputSchema`},
		{"a payload that was left out", `{"from":"client","omitted":"all","msg":{"id":1,"method":"a"}}` + "\n" + pong, clean},
	},
	"reused-id": {
		{"after its call", opened + call(1, ping) + call(1, ping), "^error: id 1 has been used before in this session$"},
		{"during its call", opened + client(`"id":1,`+ping) + call(1, ping) + pong, "id 1 is still in use by ping"},
		{"by the other side", opened + call(1, ping) + server(`"id":1,`+ping) + client(`"id":1,"result":{}`), clean},
		{"in the modern era", discovered + modernCall("tools/list", complete) + modernCall("tools/list", complete), clean},
		{"after a probe", discovered + initialize(1, "2025-11-25", "{}"), clean},
		{"without a session", header + overHTTP(`"id":1,`+ping) + pong + overHTTP(`"id":1,`+ping) + pong, clean},
	},
	"unknown-answer": {
		{"a second answer", opened + call(1, ping) + pong, "^error: the server answers id 1, for which no request is"},
		{"an error without an id", opened + server(`"id":null,"error":{"code":1,"message":"m"}`), `an error without the id of a request$`},
		{"a parse error", opened + server(`"id":null,"error":{"code":-32700,"message":"parse"}`), clean},
		{"after grep", pong, clean},
	},
	"unanswered-call": {
		{"the client's", opened + client(`"id":1,`+ping), `^error: ping \(id 1\) was never answered$`},
		{"the server's", opened + server(`"id":1,`+ping), `^warning: ping \(id 1\) was never answered$`},
		{"a cancelled call", opened + client(`"id":1,`+ping) + cancel, clean},
	},
	"bad-handshake": {
		{
			"no initialize, reported once",
			header + call(1, `"method":"tools/list"`) + call(2, `"method":"tools/list"`),
			"^error: tools/list is sent before initialize",
		},
		{"only initialized", header + initialized, "notifications/initialized comes without initialize"},
		{
			"no initialized",
			header + initialize(0, "2025-11-25", `{"tools":{}}`) + call(1, `"method":"tools/list"`),
			"tools/list is sent before notifications/initialized",
		},
		{"twice", opened + initialize(1, "2025-11-25", "{}"), "initialize is sent a second time"},
		{"no serverInfo", strings.Replace(opened, "serverInfo", "info", 1), "the answer to initialize lacks serverInfo"},
		{"a ping first", header + call(1, ping), clean},
		{"after grep", call(1, `"method":"tools/list"`), clean},
	},
	"missing-meta": {
		{"no _meta", discovered + call(2, `"method":"tools/list"`), `^error: tools/list lacks ".*/protocolVersion" in`},
		{"both keys", discovered + modernCall("tools/list", complete), clean},
	},
	"wrong-era": {
		{"a modern ping", discovered + modernCall("ping", complete), "^error: ping is gone from 2026-07-28$"},
		{
			"a modern server's request",
			discovered + server(`"id":1,"method":"roots/list"`) + client(`"id":1,"result":{}`),
			"the server sends roots/list, where 2026-07-28 has it answer input_required",
		},
		{"a batch in 2025-11-25", opened + batch, "a batch, which 2025-11-25 does not have"},
		{"a batch in 2025-03-26", legacy("2025-03-26", "{}") + batch, clean},
	},
	"undeclared-capability": {
		{
			"prompts",
			opened + call(1, `"method":"prompts/list"`),
			"^error: prompts/list needs the capability prompts, which the server has not declared$",
		},
		{"logging", opened + server(`"method":"notifications/message"`), "the capability logging,"},
		{"subscribe", opened + call(1, `"method":"resources/subscribe"`), "the capability resources.subscribe,"},
		{
			"declared as false",
			legacy("2025-11-25", `{"tools":{"listChanged":false}}`) + server(`"method":"notifications/tools/list_changed"`),
			"the capability tools.listChanged,",
		},
		{"the client's", opened + server(`"id":1,"method":"roots/list"`) + client(`"id":1,"result":{}`), "which the client"},
		{"an input request", discovered + askingFor("elicitation/create"), "elicitation, which the client"},
		{"a declared input request", discovered + askingFor("roots/list"), clean},
		{"completion", opened + call(1, `"method":"completion/complete"`), "the capability completions,"},
		{"completion in 2024-11-05", legacy("2024-11-05", "{}") + call(1, `"method":"completion/complete"`), clean},
	},
	"invalid-arguments": {
		{"a wrong type", withInput(integerN, `{"n":"one"}`), `^error: add: /properties/n: .*"integer"`},
		{"no arguments", withInput(`"required":["n"]`, "null"), `^error: add: required: .*"n"`},
		{"draft 7", withInput(`"$schema":"http://json-schema.org/draft-07/schema",`+integerN, `{"n":"one"}`), "integer"},
		{"valid", withInput(integerN, `{"n":1}`), clean},
		{"a redacted value", withInput(integerN, `{"n":"[redacted:n]"}`), clean},
		{
			"after the list has changed",
			withInput(integerN, "{}") + server(`"method":"notifications/tools/list_changed"`) +
				testkit.ToolCall(3, "add", `{"n":"one"}`, "{}"),
			clean,
		},
	},
	"invalid-output": {
		{"a missing key", withOutput(`{"structuredContent":{}}`), `^error: add: required: .*"sum"`},
		{"no structuredContent", withOutput("{}"), "add has an outputSchema, but its answer has no structuredContent"},
		{"valid", withOutput(`{"structuredContent":{"sum":1}}`), clean},
		{"a tool error", withOutput(`{"isError":true}`), clean},
		{"a task", withOutput(`{"task":{}}`), clean},
	},
	"unchecked-schema": {
		{
			"a cycle, reported once",
			withInput(`"allOf":[{"$ref":"#/allOf/0"}]`, "{}") + testkit.ToolCall(3, "add", "{}", "{}"),
			`^warning: add: a \$ref leads back to itself`,
		},
		{"another document", withInput(`"$ref":"other.json"`, "{}"), "other.json is not a pointer into the schema itself"},
		{"a nested $id", withInput(`"not":{"$id":"a"}`, "{}"), `\$id is not supported there`},
		{"$dynamicRef", withInput(`"$dynamicRef":"#a"`, "{}"), `\$dynamicRef is not supported there`},
		{"another dialect", withInput(`"$schema":"draft-04"`, "{}"), "the dialect draft-04 is not supported"},
		{"a tree", withInput(`"properties":{"child":{"$ref":"#"}}`, `{"child":{}}`), clean},
		{"an escaped pointer", withInput(`"$ref":"#/$defs/a~1b","$defs":{"a/b":{}}`, "{}"), clean},
	},
	"stray-progress": {
		{"after the answer", opened + pingWithToken + pong + progress, "^warning: progress for the token 9, which no call"},
		{"before the answer", opened + pingWithToken + progress + pong, clean},
		{"after a cancellation", opened + pingWithToken + cancel + pong + progress, clean},
		{"after grep", progress, clean},
	},
}

func TestRules(t *testing.T) {
	for rule, cases := range ruleCases {
		for _, test := range cases {
			t.Run(rule+"/"+test.name, func(t *testing.T) {
				found := findings(t, testkit.Input(t, test.transcript), testkit.Stdin)
				if test.want == clean {
					testkit.Equal(t, fmt.Sprint(found), "[]")
					return
				}
				if len(found) != 1 {
					t.Fatalf("got %v, want one finding", found)
				}
				testkit.Equal(t, found[0].Rule, rule)
				testkit.Matches(t, fmt.Sprintf("%s: %s", found[0].Severity, found[0].Message), test.want)
			})
		}
	}
}

func TestEachRuleHasCases(t *testing.T) {
	for _, rule := range lint.RuleNames() {
		fires := slices.ContainsFunc(ruleCases[rule], func(c ruleCase) bool { return c.want != clean })
		passes := slices.ContainsFunc(ruleCases[rule], func(c ruleCase) bool { return c.want == clean })
		if !fires || !passes {
			t.Errorf("%s needs a case in which it fires, and one in which it must not", rule)
		}
	}
}
