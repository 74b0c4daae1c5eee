package replay_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// recordSDK returns a tape of an SDK client that talks to an SDK server.
func recordSDK(t *testing.T, version string) string {
	var recorded testkit.Buffer
	// A subtest, so that the recording has ended when it returns.
	t.Run("record", func(t *testing.T) {
		remote := testkit.ServeSDK(t, version)
		fail := func(err error) { t.Error(err) }
		testkit.Converse(t, testkit.OverPipes(t, func(in io.Reader, out io.Writer) {
			client := record.Client{In: in, Out: out, Timeout: time.Minute}
			record.Bridge(client, remote.Dial(), record.New(&recorded, "1", nil, fail), tape.Header{}, fail)
		}), version)
	})
	return recorded.String()
}

func load(t *testing.T, transcript string, options replay.Options) (*replay.Server, *testkit.Buffer) {
	t.Helper()
	warnings := &testkit.Buffer{}
	options.Warnf = warnings.Warnf
	server, err := replay.Load(testkit.Open(t, transcript), options)
	testkit.Must(t, err)
	return server, warnings
}

func serve(t *testing.T, server *replay.Server) (url string) {
	return testkit.Serve(t, server.Handler(t.Context()).ServeHTTP).URL.String()
}

func TestTheSDKCannotTellReplayFromItsServer(t *testing.T) {
	for _, version := range testkit.Eras {
		t.Run(version, func(t *testing.T) {
			recorded := recordSDK(t, version)

			server, warnings := load(t, recorded, replay.Options{Strict: true})
			overHTTP := testkit.OverHTTP(serve(t, server))
			testkit.Equal(t, testkit.Converse(t, overHTTP, version), testkit.Conversation)

			overStdio := testkit.OverPipes(t, func(in io.Reader, out io.Writer) { _ = server.ServeStdio(in, out) })
			testkit.Equal(t, testkit.Converse(t, overStdio, version), testkit.Conversation)
			testkit.Equal(t, warnings.String(), "")
		})
	}
}

func TestAnSDKClientOfBothErasFallsBackToALegacyTape(t *testing.T) {
	server, _ := load(t, recordSDK(t, "2025-11-25"), replay.Options{Strict: true})
	testkit.Equal(t, testkit.Converse(t, testkit.OverHTTP(serve(t, server)), ""), testkit.Conversation)
	testkit.Equal(t, server.Misses(), 0)
}

const (
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{}}`
	legacyList = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	modernList = `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + modernMeta + `}}`
	noTools    = `{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}`
	legacyTape = "> " + legacyList + "\n< " + noTools
	modernTape = "> " + modernList + "\n< " + noTools
)

func TestHTTPStatuses(t *testing.T) {
	const version = "Mcp-Protocol-Version: 2026-07-28"
	const refusedTape = `{"from":"client","http":{"exchange":1},"msg":` + legacyList + `}
		{"from":"server","http":{"exchange":1,"status":429}}`
	const streamedTape = `{"from":"client","http":{"exchange":1},"msg":` + legacyList + `}
		{"from":"server","http":{"exchange":1,"headers":{"content-type":"text/event-stream"}},"msg":` + noTools + `}`
	tests := []struct {
		name, tape, method, body string
		headers                  []string
		want                     string
	}{
		{"a call", legacyTape, "POST", legacyList, nil, `^200 \{.*"tools":\[\]`},
		{"a batch", legacyTape, "POST", "[" + legacyList + "]", nil, `^200 \[\{.*"tools":\[\]`},
		{"a notification", legacyTape, "POST", `{"method":"notifications/initialized"}`, nil, `^202 $`},
		{"no JSON", legacyTape, "POST", "{", nil, `^400 .*-32700`},
		{"an unknown session", legacyTape, "POST", legacyList, []string{"Mcp-Session-Id: x"}, `^404 .*no such session`},
		{"an unknown version", legacyTape, "POST", legacyList, []string{"Mcp-Protocol-Version: 1999"}, `^400 `},
		{"GET without a session", legacyTape, "GET", "", nil, `^405 .*POST to it`},
		{"a recorded refusal", refusedTape, "POST", legacyList, nil, `^429 .*HTTP 429`},
		{"a recorded stream", streamedTape, "POST", legacyList, nil, `^200 event: message\ndata: \{`},
		{"a client without streams", streamedTape, "POST", legacyList, []string{"Accept: application/json"}, `^200 \{`},
		{"a modern call", modernTape, "POST", modernList, []string{version, "Mcp-Method: tools/list"}, `^200 .*"tools"`},
		{"a wrong header", modernTape, "POST", modernList, []string{version, "Mcp-Method: ping"}, `^400 .*-32020`},
		{"no _meta", modernTape, "POST", legacyList, []string{version, "Mcp-Method: tools/list"}, `^400 .*_meta lacks`},
		{
			"a legacy method", modernTape, "POST", `{"id":1,"method":"ping","params":{` + modernMeta + `}}`,
			[]string{version, "Mcp-Method: ping"}, `^404 .*-32601`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			server, _ := load(t, test.tape, replay.Options{})
			response := testkit.Fetch(t, test.method, serve(t, server), test.body, test.headers...)
			testkit.Matches(t, testkit.StatusAndBody(t, response), test.want)
		})
	}
}

func TestEachHTTPSessionHasItsOwnPlaceOnTheTape(t *testing.T) {
	counter := testkit.ToolCall(1, "next", `{}`, `{"n":1}`) + testkit.ToolCall(2, "next", `{}`, `{"n":2}`)
	server, _ := load(t, counter, replay.Options{})
	url := serve(t, server)
	open := func() string {
		response := testkit.Fetch(t, "POST", url, `{"id":0,"method":"initialize"}`)
		return "Mcp-Session-Id: " + response.Header.Get("Mcp-Session-Id")
	}
	next := func(session string) string {
		call := `{"id":1,"method":"tools/call","params":{"name":"next"}}`
		return testkit.StatusAndBody(t, testkit.Fetch(t, "POST", url, call, session))
	}

	first, second := open(), open()
	for _, step := range []struct {
		session string
		want    int
	}{{first, 1}, {first, 2}, {second, 1}} {
		testkit.Matches(t, next(step.session), fmt.Sprintf(`"n":%d`, step.want))
	}
	testkit.Equal(t, testkit.Fetch(t, "DELETE", url, "", first).StatusCode, http.StatusNoContent)
	testkit.Matches(t, next(first), `^404 `)
}
