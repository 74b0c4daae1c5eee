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

// make e2e runs this under the race detector, which mcptape is then built with too.
func TestConcurrentClients(t *testing.T) {
	const clients, calls = 50, 200
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			d := newDesk(t)
			server := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
			server.AddTool(&mcp.Tool{Name: "echo", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
			})
			upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: version == "2026-07-28"}))
			defer upstream.Close()
			crowd := func(url string) {
				var group errgroup.Group
				for c := range clients {
					group.Go(func() error {
						session, err := connect(d, mcp.NewClient(&mcp.Implementation{Name: "go"}, nil), version, url)
						for i := 0; i < calls && err == nil; i++ {
							sent := fmt.Sprintf(`{"c":%d,"i":%d}`, c, i)
							var result *mcp.CallToolResult
							if result, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: json.RawMessage(sent)}); err == nil && result.Content[0].(*mcp.TextContent).Text != sent {
								err = fmt.Errorf("sent %s, got %v", sent, result.Content[0])
							}
						}
						if err != nil {
							return err
						}
						return session.Close()
					})
				}
				d.must(group.Wait())
			}
			url, stop := d.listen("record", "-o", "crowd.jsonl", "--url", upstream.URL, "--listen", ":0")
			crowd(url)
			stop()
			paired := d.run(0, "mcptape", "stats", "crowd.jsonl", "--select", `.name == "echo"`, "--by", `.status == "ok" and .params.arguments == (.result.content[0].text | fromjson)`)
			d.matches(paired, fmt.Sprintf(`\A.*\ntrue +%d .*\n\z`, clients*calls))
			url, stop = d.listen("replay", "--strict", "crowd.jsonl", "--listen", ":0")
			crowd(url)
			stop()
		})
	}
}
