package check_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
)

func serveSDK(t *testing.T, server *sdk.Server) client.Target {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	return client.Target{Remote: testkit.Serve(t, handler.ServeHTTP)}
}

// paging returns a server with a tool and a prompt for each letter. It rejects a cursor that it did not give.
func paging(t *testing.T, letters string, pageSize int) client.Target {
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, &sdk.ServerOptions{PageSize: pageSize})
	for _, name := range strings.Split(letters, "") {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}},
			func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return nil, nil })
		server.AddPrompt(&sdk.Prompt{Name: name}, nil)
	}
	return serveSDK(t, server)
}

// pages returns the transcript of a list with a tool or prompt for each letter. A last page of "…" was not asked for.
func pages(key, list string) string {
	item := `{"name":%q}`
	if key == "tools" {
		item = `{"name":%q,"inputSchema":{"type":"object"}}`
	}
	transcript, params := `{"ignore":"ttlMs"}`+"\n"+`{"ignore":"cacheScope"}`+"\n", `{}`
	all := strings.Fields(list)
	for i, page := range all {
		if page == "…" {
			break
		}
		var items []string
		for _, name := range strings.Split(page, "") {
			items = append(items, fmt.Sprintf(item, name))
		}
		next := ""
		if i+1 < len(all) {
			next = fmt.Sprintf(`,"nextCursor":"c%d"`, i)
		}
		transcript += fmt.Sprintf(`> {"jsonrpc":"2.0","id":%[1]d,"method":"%[2]s/list","params":%[3]s}
			< {"jsonrpc":"2.0","id":%[1]d,"result":{%[2]q:[%[4]s]%[5]s}}
			`, i+1, key, params, strings.Join(items, ","), next)
		params = fmt.Sprintf(`{"cursor":"c%d"}`, i)
	}
	return transcript
}

func TestAPagedListIsComparedAndUpdatedWhole(t *testing.T) {
	for _, test := range []struct{ recorded, live, changed string }{
		{"abcd", "abcd", ""},
		{"ab cd", "abcd", ""},
		{"d c b a", "abcd", ""},
		{"ab cd", "abcde", "e"},
		{"abcd", "abcde", "e"},
		{"bc de", "abcde", "a"},
		{"ab cd e", "ab", "cde"},
		{"ab …", "abcd", ""},
		{"ac …", "abcd", "b"},
		{"ab …", "acde", "b"},
	} {
		for _, pageSize := range []int{1, 2, 9} {
			server := paging(t, test.live, pageSize)
			for _, key := range []string{"tools", "prompts"} {
				t.Run(fmt.Sprint(test, pageSize, key), func(t *testing.T) {
					updated := runCheck(t, server, pages(key, test.recorded), check.Job{Update: true})
					testkit.Equal(t, len(updated.Sessions[0].Calls), 1)
					changed := ""
					for _, detail := range updated.Sessions[0].Calls[0].Details {
						changed += rawjson.GetString(detail.Old, "name") + rawjson.GetString(detail.New, "name")
					}
					testkit.Equal(t, changed, test.changed)
					testkit.Equal(t, updated.Failed, 0)
					testkit.Equal(t, runCheck(t, server, updated.rewritten, check.Job{}).Passed, 1)
				})
			}
		}
	}
}

func TestUpdateLeavesEachToolOnItsPage(t *testing.T) {
	updated := runCheck(t, paging(t, "abcef", 9), pages("tools", "ab cd e"), check.Job{Update: true})
	testkit.Matches(t, updated.rewritten,
		`"id":1,.*"a".*"b".*"c0"`, `"id":2,.*\[\{[^\]]*"c"[^\]]*\],"nextCursor":"c1"`, `"id":3,.*"e".*"f"`)
	testkit.Lacks(t, updated.rewritten, `"d"`)
}

func TestUpdateKeepsAListThatCannotBeReadToItsEnd(t *testing.T) {
	failing := responding(t, func(m mcp.Message) response {
		if rawjson.Get(m.Params, "cursor") != nil {
			return response{200, string(mcp.NewError(m.ID, 1, "down", nil))}
		}
		return response{200, string(mcp.NewResult(m.ID, []byte(`{"tools":[],"nextCursor":"x"}`)))}
	})
	for hint, server := range map[string]client.Target{
		"goes in a circle": answering(t, `{"tools":[],"nextCursor":"x"}`),
		"became an error":  failing,
	} {
		updated := runCheck(t, server, pages("tools", "a b"), check.Job{Update: true})
		testkit.Equal(t, updated.rewritten, testkit.Tape(pages("tools", "a b")))
		testkit.Matches(t, updated.printed, hint, `1 failed`)
	}
}

func TestAnEmptyCursorEndsAList(t *testing.T) {
	const transcript = `> {"id":1,"method":"tools/list"}
		< {"id":1,"result":{"tools":[{"name":"a"}],"nextCursor":""}}`
	server := answering(t, `{"tools":[{"name":"a"},{"name":"b"}],"nextCursor":""}`)
	testkit.Matches(t, runCheck(t, server, transcript, check.Job{}).printed, `tool b is new`)
}
