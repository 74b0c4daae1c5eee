package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func connect(d *desk, client *mcp.Client, version string, target ...string) (*mcp.ClientSession, error) {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: target[0]}
	if !strings.HasPrefix(target[0], "http") {
		transport = &mcp.CommandTransport{Command: d.command(target...)}
	}
	return client.Connect(d.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
}

// goClient calls the tools, and waits for the given number of notifications and requests.
func goClient(version string, events int, tools ...string) peer {
	return func(d *desk, target ...string) string {
		d.Helper()
		seen := make(chan string, 100)
		client := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, &mcp.ClientOptions{
			CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) { //nolint:staticcheck // servers still use sampling
				seen <- "sample"
				return &mcp.CreateMessageResult{Model: "none", Role: "assistant", Content: &mcp.TextContent{Text: "a sampled reply"}}, nil //nolint:staticcheck // as above
			},
			ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				seen <- "elicit " + r.Params.Message
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "tester", "username": "tester", "ok": true}}, nil
			},
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
				seen <- fmt.Sprint("progress ", r.Params.Progress)
			},
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { seen <- "tools changed" },
		})
		session, err := connect(d, client, version, target...)
		d.must(err)
		list, err := session.ListTools(d.Context(), nil)
		d.must(err)
		results := []any{session.InitializeResult().ProtocolVersion, list}
		for _, tool := range tools {
			name, arguments, _ := strings.Cut(tool, "=")
			params := &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(cmp.Or(arguments, "{}"))}
			params.SetProgressToken("token")
			result, err := session.CallTool(d.Context(), params)
			d.must(err)
			results = append(results, result)
		}
		var all []string
		d.eventually("the handlers", func() bool { return len(seen) >= events })
		d.must(session.Close())
		for len(seen) > 0 {
			all = append(all, <-seen)
		}
		encoded, err := json.Marshal(append(results, slices.Sorted(slices.Values(all))))
		d.must(err)
		return string(encoded)
	}
}

func TestGoSDKModern(t *testing.T) {
	d := newDesk(t)
	fourPairings(d, goClient("", 7, "test_tool_with_progress", `test_x_mcp_header={"region":"zürich"}`, "test_input_required_result_elicitation",
		"test_input_required_result_sampling", "test_input_required_result_request_state", "test_error_handling", "test_trigger_tool_change"), true)
	d.matches(d.read("stdio.jsonl"), `"status":"input required"`, `subscriptions/listen`, `2026-07-28`)
	d.matches(d.read("http.jsonl"), `"mcp-param-region":"\[redacted:`)
}

func TestGoSDKLegacy(t *testing.T) {
	d := newDesk(t)
	fourPairings(d, goClient("2025-11-25", 6, "test_tool_with_progress", `test_sampling={"prompt":"hi"}`, `test_elicitation={"message":"who?"}`, "test_trigger_tool_change"), false)
}

// A client of both eras probes first, and must fall back when the tape is of the older one.
func TestGoSDKFallsBack(t *testing.T) {
	d := newDesk(t)
	live := goClient("2025-11-25", 0, "test_simple_text")(d, "mcptape", "record", "-o", "old.jsonl", "--", "everything-server")
	probing := goClient("", 0, "test_simple_text")
	d.same("stdio", probing(d, "mcptape", "replay", "old.jsonl"), live)
	url, stop := d.listen("replay", "old.jsonl", "--listen", ":0")
	d.same("http", probing(d, url), live)
	stop()
}

func TestExampleServer(t *testing.T) {
	d := newDesk(t)
	example := filepath.Join(repo, "examples", "notes")
	d.matches(d.run(0, "mcptape", "check", filepath.Join(example, "notes.jsonl"), "--", "notes"), `^6 passed, 0 failed$`)

	client := goClient("", 0, `add_note={"title":"a"}`, `search_notes={"query":"a"}`)
	live := client(d, "mcptape", "record", "-o", "notes.jsonl", "--", "notes")
	d.same("replay", client(d, "mcptape", "replay", "--strict", "notes.jsonl"), live)
	d.write("edited.jsonl", strings.Replace(d.read("notes.jsonl"), `"structuredContent":{"body":"","id":1`, `"structuredContent":{"body":"","id":2`, 1))
	d.matches(d.run(1, "mcptape", "check", "edited.jsonl", "--", "notes"), `\.result\.structuredContent\.id\n +- 2\n +\+ 1`)
}
