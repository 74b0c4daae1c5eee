package testkit

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
)

// Eras has a protocol version of each era, for table-driven tests.
var Eras = []string{mcp.LastLegacyVersion, mcp.FirstModernVersion}

// SDKServer returns a server with these tools:
//
//	echo     answers with its arguments; over HTTP the argument "region" is also a header
//	count    reports progress twice
//	confirm  asks the user, and answers with the user's action
//	grow     adds a tool, so that the list of tools changes
//	hang     answers only once it is cancelled
func SDKServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, nil)
	add := func(name string, handler sdk.ToolHandler) {
		schema := `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`
		server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}, handler)
	}
	add("echo", echo)
	add("count", count)
	add("confirm", confirm)
	add("grow", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		add("echo2", echo)
		return textResult("grown"), nil
	})
	add("hang", func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	return server
}

func textResult(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func echo(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return textResult(string(request.Params.Arguments)), nil
}

func count(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	for step := range 2 {
		progress := &sdk.ProgressNotificationParams{
			ProgressToken: request.Params.GetProgressToken(),
			Progress:      float64(step + 1),
		}
		if err := request.Session.NotifyProgress(ctx, progress); err != nil {
			return nil, err
		}
	}
	return textResult("counted"), nil
}

// confirm answers input_required, which the SDK turns into a request of its own for a legacy client.
func confirm(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	if reply, ok := request.Params.InputResponses["sure"].(*sdk.ElicitResult); ok {
		return textResult("the user said " + reply.Action), nil
	}
	question := &sdk.ElicitParams{Message: "Sure?", RequestedSchema: json.RawMessage(`{"type":"object"}`)}
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"sure": question}}, nil
}

// ServeSDK serves an SDKServer over HTTP until the test ends, and returns its endpoint.
func ServeSDK(t testing.TB, version string) *transport.Remote {
	server := SDKServer()
	options := &sdk.StreamableHTTPOptions{
		Stateless:                    version >= mcp.FirstModernVersion,
		PropagateRequestCancellation: true,
	}
	return Serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options).ServeHTTP)
}

// Serve serves handler on loopback until the test ends, and returns its endpoint.
func Serve(t testing.TB, handler http.HandlerFunc) *transport.Remote {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	remote, err := transport.NewRemote(server.URL + "/mcp")
	Must(t, err)
	return remote
}

// OverHTTP is how an SDK client reaches url.
func OverHTTP(url string) sdk.Transport { return &sdk.StreamableClientTransport{Endpoint: url} }

// OverPipes is how an SDK client reaches serve, which acts as a stdio server. The test waits for serve to return.
func OverPipes(t testing.TB, serve func(in io.Reader, out io.Writer)) sdk.Transport {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		serve(serverIn, serverOut)
		_ = serverOut.Close()
	}()
	t.Cleanup(func() { <-done })
	return &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
}

// Conversation is what Converse returns when it talks to an SDKServer.
const Conversation = `tools: confirm count echo grow hang
echo: {"region":"zürich"}
count: counted
confirm: the user said accept
grow: grown
also: asked Sure?, progress 1, progress 2, tools changed`

// Converse has an SDK client call the tools of an SDKServer, and returns all that the client saw.
func Converse(t testing.TB, over sdk.Transport, version string) string {
	t.Helper()
	events := make(chan string, 100)
	client := sdk.NewClient(&sdk.Implementation{Name: "sdk", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			events <- "asked " + request.Params.Message
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
			events <- fmt.Sprint("progress ", request.Params.Progress)
		},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { events <- "tools changed" },
	})
	session, err := client.Connect(t.Context(), over, &sdk.ClientSessionOptions{ProtocolVersion: version})
	Must(t, err)
	defer session.Close()

	list, err := session.ListTools(t.Context(), nil)
	Must(t, err)
	transcript := "tools:"
	for _, tool := range list.Tools {
		transcript += " " + tool.Name
	}
	for _, tool := range []string{"echo", "count", "confirm", "grow"} {
		params := &sdk.CallToolParams{Name: tool, Arguments: map[string]any{"region": "zürich"}}
		params.SetProgressToken(tool)
		result, err := session.CallTool(t.Context(), params)
		Must(t, err)
		transcript += fmt.Sprintf("\n%s: %s", tool, result.Content[0].(*sdk.TextContent).Text)
	}

	// The SDK runs its handlers in the background, in any order.
	Eventually(t, "the client's handlers", func() bool { return len(events) >= 4 })
	var seen []string
	for len(events) > 0 {
		seen = append(seen, <-events)
	}
	slices.Sort(seen)
	return transcript + "\nalso: " + strings.Join(seen, ", ")
}

// Fetch makes one HTTP request with the headers given as "Name: value". It follows no redirect.
func Fetch(t testing.TB, method, url, body string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	Must(t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true, DisableCompression: true}).RoundTrip(request)
	Must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// StatusAndBody returns a whole response as text, such as "200 {}".
func StatusAndBody(t testing.TB, response *http.Response) string {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	Must(t, err)
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}
