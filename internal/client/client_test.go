package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

func TestMain(m *testing.M) { testkit.MainWithPeer(m) }

var peer = client.Target{Command: []string{"peer"}}

// dial returns a client, and the methods that it has sent so far.
func dial(t *testing.T, target client.Target, options client.Options) (*client.Client, *[]string) {
	t.Helper()
	var sent []string
	options.OnLine = func(line *tape.Line) {
		if method := mcp.Parse(line.Msg).Method; line.From == tape.Client && method != "" {
			sent = append(sent, method)
		}
	}
	if options.Timeout == 0 {
		options.Timeout = time.Minute
	}
	c, err := client.Dial(t.Context(), target, options)
	testkit.Must(t, err)
	t.Cleanup(func() { _, _ = c.Close() })
	return c, &sent
}

func callTool(c *client.Client, params string) (*tape.Call, error) {
	c.Prepare(mcp.Message{Method: mcp.CallTool, Params: []byte(params)})
	return c.Call(mcp.CallTool, []byte(params))
}

func TestACallInEitherEra(t *testing.T) {
	const modernMeta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{}}`
	tests := []struct{ name, version, meta, wantSent string }{
		{"legacy", "2025-11-25", "", "initialize notifications/initialized tools/call"},
		{"modern", "2026-07-28", modernMeta, "server/discover tools/list tools/call"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c, sent := dial(t, client.Target{Remote: testkit.ServeSDK(t, test.version)}, client.Options{})
			call, err := callTool(c, `{"name":"echo","arguments":{"region":"bern"}`+test.meta+`}`)
			testkit.Must(t, err)
			testkit.Matches(t, string(call.Result), `bern`)
			testkit.Equal(t, strings.Join(*sent, " "), test.wantSent)
		})
	}
}

func TestARefusedInitializeLeadsToTheModernEra(t *testing.T) {
	remote := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(mcp.HeaderVersion) != mcp.FirstModernVersion {
			_, _ = w.Write(mcp.NewError([]byte(`0`), mcp.CodeUnsupportedVersion, "too old", nil))
			return
		}
		_, _ = w.Write(mcp.NewResult([]byte(`1000`), []byte(`{}`)))
	})
	c, sent := dial(t, client.Target{Remote: remote}, client.Options{Capabilities: []string{"roots"}})
	c.Prepare(mcp.Message{Method: mcp.ListTools})
	testkit.Equal(t, strings.Join(*sent, " "), "initialize server/discover")
	testkit.Matches(t, string(c.Adapt([]byte(`{"id":1,"method":"tools/list"}`))),
		`protocolVersion":"2026-07-28"`, `clientCapabilities":\{"roots":\{\}\}`)
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	const refuses = `for id in 0 1000; do read request; echo '{"id":'$id',"error":{"code":1,"message":"no"}}'; done; cat`
	tests := []struct {
		name, script string
		timeout      time.Duration
		want         string
	}{
		{"it exits", "echo no key >&2; exit 3", 0, `^the server exited with code 3 before it answered initialize \[no key\]`},
		{"it is silent", "cat >/dev/null", time.Millisecond, `^the server did not answer initialize within 1ms`},
		{"it refuses both eras", refuses, 0, `^the server refused initialize: .*"no"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c, _ := dial(t, client.Target{Command: []string{"sh", "-c", test.script}}, client.Options{Timeout: test.timeout})
			c.Prepare(mcp.Message{Method: mcp.Ping})
			ending, err := c.Close()
			if _, ok := errors.AsType[*client.StartError](err); !ok {
				t.Fatalf("got %v", err)
			}
			testkit.Matches(t, fmt.Sprint(err, " ", ending.Stderr), test.want)
		})
	}
}

func TestDialErrors(t *testing.T) {
	for want, target := range map[string]client.Target{
		`^cannot start no-such-program: `:       {Command: []string{"no-such-program"}},
		`^--setup failed: exit status 4\nwhy\z`: {Command: peer.Command, Setup: "echo why; exit 4"},
	} {
		_, err := client.Dial(t.Context(), target, client.Options{})
		testkit.Matches(t, fmt.Sprint(err), want)
	}
}

func TestTimeoutsCancelTheCallAndThenStopTheClient(t *testing.T) {
	c, sent := dial(t, peer, client.Options{MaxTimeouts: 2})
	hang := func() error {
		call := c.Send(c.Adapt([]byte(`{"id":1,"method":"tools/call","params":{"name":"hang"}}`)))[0]
		return c.Await(call, transport.NewDeadline(0))
	}
	testkit.Equal(t, hang(), client.ErrTimedOut)
	testkit.Equal(t, strings.Join(*sent, " "), "tools/call notifications/cancelled")

	_, err := c.Call(mcp.Ping, nil)
	testkit.Must(t, err)
	_ = hang()
	testkit.Equal(t, c.Stopped(), false) // an answer came between the two
	_ = hang()
	testkit.Equal(t, c.Stopped(), true)
}

func TestACrashEndsTheCall(t *testing.T) {
	c, _ := dial(t, peer, client.Options{})
	_, err := callTool(c, `{"name":"fire","arguments":{"now":"yes"}}`)
	testkit.Equal(t, err, client.ErrServerGone)
	ending, err := c.Close()
	testkit.Must(t, err)
	testkit.Equal(t, ending.End.Code, 3)
	testkit.Equal(t, strings.Join(ending.Stderr, "\n"), "panic: fired while armed")
}

func TestTheServersOwnRequestIsAnswered(t *testing.T) {
	accept := func(request *tape.Call) []byte { return mcp.NewResult(request.ID, []byte(`{"action":"accept"}`)) }
	for want, reply := range map[string]func(*tape.Call) []byte{"deploy: cancel": nil, "deploy: accept": accept} {
		c, _ := dial(t, peer, client.Options{Reply: reply})
		call, err := callTool(c, `{"name":"deploy"}`)
		testkit.Must(t, err)
		testkit.Matches(t, string(call.Result), want)
	}
}

func TestListToolsFollowsCursorsOnce(t *testing.T) {
	remote := testkit.ServeResults(t, func(request mcp.Message) string {
		if rawjson.GetString(request.Params, "cursor") == "2" {
			return `{"tools":[{"name":"b"}]}`
		}
		return `{"tools":[{"name":"a"}],"nextCursor":"2"}`
	})
	c, _ := dial(t, client.Target{Remote: remote}, client.Options{})
	c.Prepare(mcp.Message{Method: mcp.ListTools})
	c.ListTools()
	c.ListTools()
	testkit.Equal(t, strings.Join(c.Tools(), " "), "a b")
}

func TestAnEmptyCursorEndsTheListOfTools(t *testing.T) {
	remote := testkit.ServeResults(t, func(mcp.Message) string { return `{"tools":[{"name":"a"}],"nextCursor":""}` })
	c, _ := dial(t, client.Target{Remote: remote}, client.Options{})
	c.Prepare(mcp.Message{Method: mcp.ListTools})
	c.ListTools()
	testkit.Equal(t, strings.Join(c.Tools(), " "), "a")
}

func TestAnIDInUseIsReplaced(t *testing.T) {
	const request = `{"id":7,"method":"tools/call","params":{"name":"hang"}}`
	c, _ := dial(t, peer, client.Options{})
	testkit.Equal(t, string(c.Adapt([]byte(request))), request)
	c.Send([]byte(request))
	testkit.Matches(t, string(c.Adapt([]byte(request))), `"id":0,`)
}

func TestAnInterruptionEndsTheWait(t *testing.T) {
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	c, err := client.Dial(ctx, peer, client.Options{Timeout: time.Hour})
	testkit.Must(t, err)
	cancel(interrupted)
	_, ok := client.WaitForValue(c, make(chan int))
	testkit.Equal(t, ok, false)
	_, err = c.Close()
	testkit.Equal(t, err, interrupted)
}
