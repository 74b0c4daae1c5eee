package replay_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

// A client talks to a replayed tape without a transport, so that each step is done when send returns.
type client struct {
	*replay.Client
	t        *testing.T
	server   *replay.Server
	warnings *testkit.Buffer
	// replies are given to the server's requests in turn, such as `"result":{}`.
	replies  []string
	received []string
}

func connect(t *testing.T, transcript string, options replay.Options) *client {
	t.Helper()
	c := &client{t: t}
	c.server, c.warnings = load(t, transcript, options)
	c.Client = c.server.NewClient(t.Context(), c.receive)
	return c
}

func (c *client) receive(msg []byte) {
	c.received = append(c.received, string(msg))
	m := mcp.Parse(msg)
	if m.Kind == mcp.Request && len(c.replies) > 0 {
		reply := fmt.Sprintf(`{"id":%s,%s}`, m.ID, c.replies[0])
		c.replies = c.replies[1:]
		c.Receive([]byte(reply), false)
	}
}

// send returns all that the server sent in response to msg, one message a line.
func (c *client) send(msg string) string {
	c.received = nil
	if response := c.Receive([]byte(msg), false); response != nil {
		response.Play(c.t.Context(), c.receive)
	}
	return strings.Join(c.received, "\n")
}

// outline is send in short: a method for each notification or request, and the result or the error's message.
func (c *client) outline(msg string) string {
	c.send(msg)
	var parts []string
	for _, raw := range c.received {
		m := mcp.Parse([]byte(raw))
		switch {
		case m.Kind != mcp.Answer:
			parts = append(parts, m.Method)
		case m.Error != nil:
			parts = append(parts, fmt.Sprintf("%d %s", mcp.ErrorCode(m.Error), rawjson.GetString(m.Error, "message")))
		default:
			parts = append(parts, string(m.Result))
		}
	}
	return strings.Join(parts, ", ")
}

// A step is a message from the client, and the outline of what it gets.
type step struct{ send, want string }

func (c *client) expect(steps ...step) {
	c.t.Helper()
	for i, s := range steps {
		if got := c.outline(s.send); got != s.want {
			c.t.Errorf("step %d, %s:\n got %s\nwant %s", i+1, s.send, got, s.want)
		}
	}
}

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

func tool(name, arguments string) string {
	return request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments))
}

func initialize(version, capabilities string) string {
	return request("initialize", fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s}`, version, capabilities))
}

// recorded returns the transcript of a request, the server's messages during it, and its result.
func recorded(request, result string, during ...string) string {
	lines := slices.Concat([]string{"> " + request}, during, []string{`< {"jsonrpc":"2.0","id":1,"result":` + result + `}`})
	return strings.Join(lines, "\n") + "\n"
}

// header starts a session.
const header = `{"tape":1}` + "\n"

func TestBatchesAndBadInput(t *testing.T) {
	const (
		callA = `{"id":"a","method":"tools/call","params":{"name":"a"}}`
		callB = `{"id":"b","method":"tools/call","params":{"name":"b"}}`
		log   = `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info"}}`
	)
	transcript := recorded(tool("a", `{}`), `"A"`) + recorded(tool("b", `{}`), `"B"`, "< "+log)
	tests := []struct{ name, send, want string }{
		{"a batch of one", `[` + callA + `]`, `[{"jsonrpc":"2.0","id":"a","result":"A"}]`},
		{
			"notifications come before the batch of answers", `[` + callA + `,{"method":"x"},` + callB + `]`,
			log + "\n" + `[{"jsonrpc":"2.0","id":"a","result":"A"},{"jsonrpc":"2.0","id":"b","result":"B"}]`,
		},
		{"a batch of notifications", `[{"method":"x"}]`, ``},
		{"a reply to no request", `{"id":9,"result":{}}`, ``},
		{
			"an empty batch", `[]`,
			`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"mcptape: the batch is empty"}}`,
		},
		{
			"not JSON-RPC", `{"hello":1}`,
			`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"mcptape: not a JSON-RPC message"}}`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, connect(t, transcript, replay.Options{}).send(test.send), test.want)
		})
	}
}

func TestLoadErrors(t *testing.T) {
	tests := []struct{ name, tape, want string }{
		{"no calls", `> {"method":"notifications/initialized"}`, `^stdin: the tape has no calls to replay$`},
		{"only omitted payloads", `{"from":"client","omitted":"a line of 200000000 bytes"}`, `a line of 200000000 bytes`},
		{"a bad rule", `{"normalize":"(("}` + "\n" + legacyTape, `^stdin:1: `},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := replay.Load(testkit.Open(t, test.tape), replay.Options{})
			testkit.Matches(t, fmt.Sprint(err), test.want)
		})
	}
}
