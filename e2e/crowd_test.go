//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"
)

const crowdClients, crowdCalls = 50, 200

// make e2e runs this under the race detector, which mcptape is then built with too.
func TestConcurrentClients(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			ws := newWorkspace(t)
			upstream := httptest.NewServer(echoHandler(version))
			defer upstream.Close()
			crowd := func(url string) {
				var group errgroup.Group
				for client := range crowdClients {
					group.Go(func() error { return callEcho(ws, version, url, client) })
				}
				ws.must(group.Wait())
			}

			url, stop := ws.listen("record", "-o", "crowd.jsonl", "--url", upstream.URL, "--listen", ":0")
			crowd(url)
			stop()
			const echoed = `.status == "ok" and .params.arguments == (.result.content[0].text | fromjson)`
			paired := ws.run(0, "mcptape", "stats", "crowd.jsonl", "--select", `.name == "echo"`, "--by", echoed)
			ws.matches(paired, fmt.Sprintf(`\A.*\ntrue +%d .*\n\z`, crowdClients*crowdCalls))

			url, stop = ws.listen("replay", "--strict", "crowd.jsonl", "--listen", ":0")
			crowd(url)
			stop()
		})
	}
}

// echoHandler serves one tool, which answers with its arguments.
func echoHandler(version string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
	tool := &mcp.Tool{Name: "echo", InputSchema: json.RawMessage(`{"type":"object"}`)}
	server.AddTool(tool, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
	})
	options := &mcp.StreamableHTTPOptions{Stateless: version == "2026-07-28"}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
}

// callEcho is one client of the crowd. It fails if it gets the answer to another call.
func callEcho(ws *workspace, version, url string, client int) error {
	session, err := connect(ws, mcp.NewClient(&mcp.Implementation{Name: "go"}, nil), version, url)
	if err != nil {
		return err
	}
	for i := range crowdCalls {
		sent := fmt.Sprintf(`{"c":%d,"i":%d}`, client, i)
		params := &mcp.CallToolParams{Name: "echo", Arguments: json.RawMessage(sent)}
		result, err := session.CallTool(ws.Context(), params)
		if err != nil {
			return err
		}
		if result.Content[0].(*mcp.TextContent).Text != sent {
			return fmt.Errorf("sent %s, got %v", sent, result.Content[0])
		}
	}
	return session.Close()
}
