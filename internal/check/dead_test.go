package check_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

// shop has the tools about and find, on a page each, and the prompt greet. Each call that reaches find fails.
func shop(t *testing.T) client.Target {
	type query struct {
		Query string `json:"query"`
		Limit int    `json:"limit,omitempty"`
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "shop"}, &sdk.ServerOptions{PageSize: 1})
	sdk.AddTool(server, &sdk.Tool{Name: "about"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return nil, nil, nil
	})
	sdk.AddTool(server, &sdk.Tool{Name: "find"}, func(context.Context, *sdk.CallToolRequest, query) (*sdk.CallToolResult, any, error) {
		return nil, nil, errors.New("tool index not found")
	})
	greet := &sdk.Prompt{Name: "greet", Arguments: []*sdk.PromptArgument{{Name: "person", Required: true}}}
	server.AddPrompt(greet, func(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return nil, errors.New("who?")
	})
	return serveSDK(t, server)
}

func failure(message string) string {
	return fmt.Sprintf(`{"isError":true,"content":[{"type":"text","text":%q}]}`, message)
}

func listing(name, schema string) string {
	return fmt.Sprintf(`> {"jsonrpc":"2.0","id":9,"method":"tools/list"}
		< {"jsonrpc":"2.0","id":9,"result":{"tools":[{"name":%q,"inputSchema":%s}]}}`, name, schema)
}

func TestUpdateRefusesACallThatNoLongerReachesItsTool(t *testing.T) {
	const query = `{"query":"a"}`
	prompt := func(params string) string {
		return `> {"jsonrpc":"2.0","id":1,"method":"prompts/get","params":` + params + "}\n" + `< {"id":1,"result":{}}`
	}
	server := shop(t)
	for _, test := range []struct{ name, transcript, want string }{
		{"renamed", testkit.ToolCall(1, "search", query, `{}`), `called find now: .*\.params\.name = "find"`},
		{"removed", testkit.ToolCall(1, "pay", `{"sum":1}`, `{}`), `if it was removed: mcptape filter '\.label != "tools/call pay"'`},
		{"another error before", testkit.ToolCall(1, "search", query, failure("Error in tool search: not found")), `called find`},
		{"listed before", listing("search", `{}`) + testkit.ToolCall(1, "search", query, failure("no")), `recorded list was kept`},
		{"an argument was renamed", testkit.ToolCall(1, "find", `{"q":"a"}`, `{}`), `no argument q\n.*called query now`},
		{"an argument is required", testkit.ToolCall(1, "find", `{}`, `{}`), `requires the argument query`},
		{"an argument is gone", testkit.ToolCall(1, "find", `{"query":"a","x":1}`, `{}`), `del\(\.params\.arguments\["x"\]\)`},
		{"another type", testkit.ToolCall(1, "find", `{"query":"a","limit":"1"}`, `{}`), `rejects the argument limit: type`},
		{"arguments and another error", testkit.ToolCall(1, "find", `{"q":"a"}`, failure("nothing found")), `no argument q`},
		{"arguments that were listed", listing("find", `{}`) + testkit.ToolCall(1, "find", `{}`, failure("invalid input")), `requires`},
		{"a prompt", prompt(`{"name":"greeting"}`), `reaches the prompt greeting.*\n.*called greet now`},
		{"a prompt's argument", prompt(`{"name":"greet","arguments":{"who":"a"}}`), `called person now`},
		{
			"an error that may follow from it", testkit.ToolCall(1, "add", `{}`, `{}`) + testkit.ToolCall(2, "find", query, `{}`),
			`since call 1 had no effect`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := runCheck(t, server, test.transcript, check.Job{Update: true})
			testkit.Equal(t, result.rewritten, testkit.Tape(test.transcript))
			testkit.Matches(t, result.printed, `no longer reaches`, test.want)
		})
	}
}

func TestUpdateAcceptsOtherErrors(t *testing.T) {
	server := shop(t)
	for _, test := range []struct {
		name, transcript string
		becameError      bool
	}{
		{"the tool's own", testkit.ToolCall(1, "find", `{"query":"a"}`, `{}`), true},
		{"a tool that was unknown", testkit.ToolCall(1, "nosuch", `{}`, failure("Tool nosuch not found")), false},
		{"a tool that was not listed", listing("find", `{}`) + testkit.ToolCall(1, "nosuch", `{}`, failure("no")), false},
		{"arguments that were wrong", testkit.ToolCall(1, "find", `{}`, failure("'query' is required")), false},
		{
			"arguments that the list forbade",
			listing("find", `{"required":["query"]}`) + testkit.ToolCall(1, "find", `{}`, failure("no")), false,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := runCheck(t, server, test.transcript, check.Job{Update: true})
			calls := result.Sessions[0].Calls
			testkit.Equal(t, result.Failed, 0)
			testkit.Equal(t, calls[len(calls)-1].Outcome, check.Updated)
			testkit.Equal(t, calls[len(calls)-1].BecameError, test.becameError)
		})
	}
}

func TestUpdateReadsTheErrorWhereTheListCannotTell(t *testing.T) {
	const (
		email  = `{"tools":[{"name":"t","inputSchema":{"properties":{"to":{"format":"email","pattern":"^(?!\\.)"}}}}]}`
		strict = `{"tools":[{"name":"t","inputSchema":{"required":["cc"],"properties":{"to":{"pattern":"^(?!\\.)"}}}}]}`
	)
	for _, test := range []struct{ list, message, want string }{
		{`{}`, "Unknown tool: t", `no longer reaches`},
		{`{"tools":[]}`, "the disk is full", `was a success and became an error`},
		{email, "Invalid arguments for tool t: bad address at to", `rejects the argument to`},
		{email, "no mail to that address", `1 updated`},
		{strict, "no", `requires the argument cc`},
	} {
		server := testkit.ServeResults(t, func(m mcp.Message) string {
			if m.Method == mcp.ListTools {
				return test.list
			}
			return failure(test.message)
		})
		transcript := testkit.ToolCall(1, "t", `{"to":"a"}`, `{}`)
		testkit.Matches(t, runCheck(t, client.Target{Remote: server}, transcript, check.Job{Update: true}).printed, test.want)
	}
}
