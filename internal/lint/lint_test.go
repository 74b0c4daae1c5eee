package lint_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

const header = `{"session":"s","tape":1}` + "\n"

// client and server return the line of a JSON-RPC 2.0 message with the given members.
func client(members string) string { return `> {"jsonrpc":"2.0",` + members + "}\n" }
func server(members string) string { return `< {"jsonrpc":"2.0",` + members + "}\n" }

// overHTTP is client for a request without a session id.
func overHTTP(members string) string {
	return `{"from":"client","http":{},"msg":{"jsonrpc":"2.0",` + members + "}}\n"
}

// call returns a client's request with the given members, and an empty result.
func call(id int, members string) string {
	return client(fmt.Sprintf(`"id":%d,%s`, id, members)) + server(fmt.Sprintf(`"id":%d,"result":{}`, id))
}

// initialize returns the first two steps of a handshake, in which the server declares capabilities.
func initialize(id int, version, capabilities string) string {
	const fields = `"protocolVersion":%q,"capabilities":%s`
	return client(fmt.Sprintf(`"id":%d,"method":"initialize","params":{`+fields+`,"clientInfo":{}}`, id, version, "{}")) +
		server(fmt.Sprintf(`"id":%d,"result":{`+fields+`,"serverInfo":{}}`, id, version, capabilities))
}

var initialized = client(`"method":"notifications/initialized"`)

func legacy(version, capabilities string) string {
	return header + initialize(0, version, capabilities) + initialized
}

// opened is a correct start of a legacy session with tools.
var opened = legacy("2025-11-25", `{"tools":{"listChanged":true}}`)

// modernCall returns a call of 2026-07-28 from a client that supports roots.
func modernCall(method, result string) string {
	const meta = `"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"roots":{}}`
	return client(fmt.Sprintf(`"id":1,"method":%q,"params":{"_meta":{%s}}`, method, meta)) +
		server(`"id":1,"result":`+result)
}

const complete = `{"resultType":"complete"}`

// discovered is a correct start of a modern session with tools.
var discovered = header + modernCall("server/discover", `{"resultType":"complete","capabilities":{"tools":{}}}`)

func askingFor(method string) string {
	return modernCall("tools/call", `{"resultType":"input_required","inputRequests":{"a":{"method":"`+method+`"}}}`)
}

// listed is a session that has listed the tool "add" with the given members.
func listed(members string) string {
	return opened + client(`"id":1,"method":"tools/list"`) + server(`"id":1,"result":{"tools":[{"name":"add",`+members+`}]}`)
}

// withInput is a call of a tool whose inputSchema has the given keywords.
func withInput(keywords, arguments string) string {
	return listed(`"inputSchema":{"type":"object",`+keywords+`}`) + testkit.ToolCall(2, "add", arguments, "{}")
}

// withOutput is a call of a tool whose output must have "sum".
func withOutput(result string) string {
	return listed(`"inputSchema":{"type":"object"},"outputSchema":{"required":["sum"]}`) +
		testkit.ToolCall(2, "add", "{}", result)
}

func findings(t *testing.T, in *input.Input, sources []input.Source) []lint.Finding {
	t.Helper()
	var found []lint.Finding
	testkit.Must(t, lint.Read(in, sources, func(finding lint.Finding) { found = append(found, finding) }))
	return found
}

func TestFinding(t *testing.T) {
	found := findings(t, testkit.Input(t, header+`{"from":"server","text":"hello"}`), testkit.Stdin)
	if len(found) != 1 {
		t.Fatalf("got %v, want one finding", found)
	}
	testkit.Equal(t, found[0].Session, "s")
	var out strings.Builder
	found[0].Print(term.Screen{Writer: &out})
	testkit.Equal(t, out.String(), `stdin:2: error: stdout has a line that is not JSON-RPC: "hello" [stray-stdout]
    cure: write logs and banners to stderr
`)
}

func TestSelectionKeepsOnlyFindingsAboutItsCalls(t *testing.T) {
	in := testkit.Input(t, opened+call(1, `"method":"prompts/list"`)+call(2, `"method":"resources/list"`)+
		`{"from":"server","text":"hello"}`)
	expr, err := filter.Compile(`.method == "prompts/list"`)
	testkit.Must(t, err)
	in.Select = []*filter.Expr{expr}
	found := findings(t, in, testkit.Stdin)
	if len(found) != 1 {
		t.Fatalf("got %v, want one finding", found)
	}
	testkit.Matches(t, found[0].Message, "^prompts/list needs")
}

func TestSelectionKeepsFindingsAboutLateAnswers(t *testing.T) {
	cancelled := func(id int, tool string) string {
		return client(fmt.Sprintf(`"id":%d,"method":"tools/call","params":{"name":%q}`, id, tool)) +
			client(fmt.Sprintf(`"method":"notifications/cancelled","params":{"requestId":%d}`, id))
	}
	in := testkit.Input(t, opened+cancelled(1, "wanted")+cancelled(2, "other")+
		server(`"id":1,"result":"no object"`)+server(`"id":2,"error":{}`))
	expr, err := filter.Compile(`.name == "wanted"`)
	testkit.Must(t, err)
	in.Select = []*filter.Expr{expr}
	found := findings(t, in, testkit.Stdin)
	if len(found) != 1 {
		t.Fatalf("got %v, want one finding", found)
	}
	testkit.Equal(t, found[0].Message, "the result must be an object")
}

func TestACallMayStillBeAnsweredWhileRecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "live.jsonl")
	recorder, _, err := fsutil.Append(path, 0o600)
	testkit.Must(t, err)
	_, err = recorder.WriteString(testkit.Tape(opened + client(`"id":1,"method":"ping"`)))
	testkit.Must(t, err)
	sources := []input.Source{{Name: path, Path: path}}

	testkit.Equal(t, len(findings(t, &input.Input{}, sources)), 0)
	testkit.Must(t, recorder.Close())
	testkit.Equal(t, len(findings(t, &input.Input{}, sources)), 1)
}

func TestRuleList(t *testing.T) {
	testkit.Matches(t, lint.RuleList(), "^  reused-id              a request has an id that is taken$")
	testkit.Equal(t, strings.Count(lint.RuleList(), "\n"), len(lint.RuleNames()))
}
