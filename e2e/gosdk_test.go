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

func connect(ws *workspace, client *mcp.Client, version string, target ...string) (*mcp.ClientSession, error) {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: target[0]}
	if !strings.HasPrefix(target[0], "http") {
		transport = &mcp.CommandTransport{Command: ws.command(target...)}
	}
	return client.Connect(ws.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
}

// reportingClient returns a client that sends a line to seen for each notification and request that it gets.
func reportingClient(seen chan<- string) *mcp.Client {
	//nolint:staticcheck // servers still use sampling
	sample := func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
		seen <- "sample"
		content := &mcp.TextContent{Text: "a sampled reply"}
		return &mcp.CreateMessageResult{Model: "none", Role: "assistant", Content: content}, nil
	}
	return mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, &mcp.ClientOptions{
		CreateMessageHandler: sample, //nolint:staticcheck // as above
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			seen <- "elicit " + r.Params.Message
			content := map[string]any{"name": "tester", "username": "tester", "ok": true}
			return &mcp.ElicitResult{Action: "accept", Content: content}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			seen <- fmt.Sprint("progress ", r.Params.Progress)
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { seen <- "tools changed" },
	})
}

// goClient calls the tools, and waits for the given number of notifications and requests.
func goClient(version string, events int, tools ...string) peer {
	return func(ws *workspace, target ...string) string {
		ws.Helper()
		seen := make(chan string, 100)
		session, err := connect(ws, reportingClient(seen), version, target...)
		ws.must(err)
		list, err := session.ListTools(ws.Context(), nil)
		ws.must(err)
		results := []any{session.InitializeResult().ProtocolVersion, list}
		for _, tool := range tools {
			name, arguments, _ := strings.Cut(tool, "=")
			params := &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(cmp.Or(arguments, "{}"))}
			params.SetProgressToken("token")
			result, err := session.CallTool(ws.Context(), params)
			ws.must(err)
			results = append(results, result)
		}
		var all []string
		ws.eventually("the handlers", func() bool { return len(seen) >= events })
		ws.must(session.Close())
		for len(seen) > 0 {
			all = append(all, <-seen)
		}
		encoded, err := json.Marshal(append(results, slices.Sorted(slices.Values(all))))
		ws.must(err)
		return string(encoded)
	}
}

func TestGoSDKModern(t *testing.T) {
	ws := newWorkspace(t)
	client := goClient("", 7,
		"test_tool_with_progress",
		`test_x_mcp_header={"region":"zürich"}`,
		"test_input_required_result_elicitation",
		"test_input_required_result_sampling",
		"test_input_required_result_request_state",
		"test_error_handling",
		"test_trigger_tool_change",
	)
	fourPairings(ws, client, true)
	ws.matches(ws.read("stdio.jsonl"), `"status":"input required"`, `subscriptions/listen`, `2026-07-28`)
	ws.matches(ws.read("http.jsonl"), `"mcp-param-region":"\[redacted:`)
}

func TestGoSDKLegacy(t *testing.T) {
	ws := newWorkspace(t)
	client := goClient("2025-11-25", 6,
		"test_tool_with_progress",
		`test_sampling={"prompt":"hi"}`,
		`test_elicitation={"message":"who?"}`,
		"test_trigger_tool_change",
	)
	fourPairings(ws, client, false)
}

// A client of both eras probes first, and must fall back when the tape is of the older one.
func TestGoSDKFallsBack(t *testing.T) {
	ws := newWorkspace(t)
	live := goClient("2025-11-25", 0, "test_simple_text")(ws, "mcptape", "record", "-o", "old.jsonl", "--", "everything-server")
	probing := goClient("", 0, "test_simple_text")
	ws.same("stdio", probing(ws, "mcptape", "replay", "old.jsonl"), live)
	url, stop := ws.listen("replay", "old.jsonl", "--listen", ":0")
	ws.same("http", probing(ws, url), live)
	stop()
}

func TestExampleServer(t *testing.T) {
	ws := newWorkspace(t)
	example := filepath.Join(repo, "examples", "notes")
	report := ws.run(0, "mcptape", "check", filepath.Join(example, "notes.jsonl"), "--", "notes")
	ws.matches(report, `^6 passed, 0 failed$`)

	client := goClient("", 0, `add_note={"title":"a"}`, `search_notes={"query":"a"}`)
	live := client(ws, "mcptape", "record", "-o", "notes.jsonl", "--", "notes")
	ws.same("replay", client(ws, "mcptape", "replay", "--strict", "notes.jsonl"), live)
	const note = `"structuredContent":{"body":"","id":`
	ws.write("edited.jsonl", strings.Replace(ws.read("notes.jsonl"), note+"1", note+"2", 1))
	report = ws.run(1, "mcptape", "check", "edited.jsonl", "--", "notes")
	ws.matches(report, `\.result\.structuredContent\.id\n +- 2\n +\+ 1`)
}
