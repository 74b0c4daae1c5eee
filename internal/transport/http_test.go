package transport_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

const (
	ping       = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{}}`
)

// send sends msg, and returns what the tape would say of its HTTP request.
func send(conn transport.Conn, msg string) (request *tape.HTTP) {
	conn.Send([]byte(msg), func(info *tape.HTTP) { request = info })
	return request
}

// until returns the first event that holds text or an error.
func until(t *testing.T, conn transport.Conn, text string) transport.Event {
	t.Helper()
	for event := range conn.Events() {
		if event.Err != nil || strings.Contains(string(event.Data), text) {
			return event
		}
	}
	t.Fatalf("no event had %s", text)
	return transport.Event{}
}

// closeAndDrain returns the last event.
func closeAndDrain(conn transport.Conn) (last transport.Event) {
	conn.Close()
	for event := range conn.Events() {
		last = event
	}
	return last
}

func TestLegacySessionWithTheSDK(t *testing.T) {
	conn := testkit.ServeSDK(t, mcp.LastLegacyVersion).Dial()
	send(conn, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`)
	testkit.Equal(t, until(t, conn, `"serverInfo"`).HTTP.Headers["mcp-session-id"], "[redacted:mcp-session-id]")
	send(conn, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)

	request := send(conn, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"grow"}}`)
	testkit.Equal(t, request.Headers["mcp-protocol-version"], "2025-11-25")
	change := until(t, conn, "tools/list_changed")
	testkit.Must(t, change.Err)
	if change.HTTP.Exchange == request.Exchange {
		t.Error("the change did not come on the GET stream")
	}
	testkit.Equal(t, *closeAndDrain(conn).End, tape.End{})
}

func TestModernHeadersSatisfyTheSDK(t *testing.T) {
	conn := testkit.ServeSDK(t, mcp.FirstModernVersion).Dial()
	defer closeAndDrain(conn)
	call := `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"region":%q},%s}}`

	send(conn, fmt.Sprintf(call, 1, "bern", modernMeta))
	testkit.Equal(t, until(t, conn, `"error"`).HTTP.Status, http.StatusBadRequest) // the schema is not known yet

	send(conn, `{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{`+modernMeta+`}}`)
	until(t, conn, `"tools"`)
	for i, region := range []string{"bern", "zürich", " padded ", "=?base64?x?="} {
		request := send(conn, fmt.Sprintf(call, 3+i, region, modernMeta))
		testkit.Equal(t, request.Headers["mcp-param-region"], "[redacted:mcp-param-region]")
		testkit.Matches(t, string(until(t, conn, `"id"`).Data), `"result"`)
	}
}

func TestAModernCallIsCancelledByHangingUp(t *testing.T) {
	started, ended := make(chan struct{}), make(chan struct{})
	conn := testkit.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		close(started)
		<-r.Context().Done()
		close(ended)
	}).Dial()
	defer closeAndDrain(conn)
	send(conn, `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{`+modernMeta+`}}`)
	<-started
	if send(conn, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`) != nil {
		t.Error("the cancellation was posted")
	}
	<-ended
}

func status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(code)
	}
}

func oldSSEServer(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	transport.StartSSE(w, http.StatusOK)
	_, _ = io.WriteString(w, "event: endpoint\ndata: /messages\n\n")
}

func TestALostRequestSaysWhy(t *testing.T) {
	tests := []struct {
		name   string
		server http.HandlerFunc
		why    string
		broken bool
	}{
		{"no credentials", status(401), `wants credentials.*--header`, false},
		{"a server error", status(500), `answered HTTP 500`, false},
		{"the transport of 2024", oldSSEServer, `deprecated HTTP\+SSE`, false},
		{"a redirect that drops the body", status(302, "Location: /new?key=1"), `redirects to /new \(HTTP 302\)`, true},
		{"a stream that ends early", status(200, "Content-Type: text/event-stream"), `without an answer`, true},
		{"a dropped connection", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, `cannot reach`, true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			conn := testkit.Serve(t, test.server).Dial()
			defer closeAndDrain(conn)
			send(conn, ping)
			event := until(t, conn, `"result"`)
			testkit.Matches(t, fmt.Sprint(event.Err), test.why)
			testkit.Equal(t, len(event.Lost), 1)
			testkit.Equal(t, event.Broken, test.broken)
		})
	}
}

func TestALegacyStreamIsResumed(t *testing.T) {
	conn := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		transport.StartSSE(w, http.StatusOK)
		if r.Header.Get("Last-Event-Id") == "e1" {
			transport.WriteSSE(w, []byte(`{"id":1,"result":{"resumed":true}}`))
		} else {
			_, _ = io.WriteString(w, "id: e1\nretry: 1\ndata:\n\n")
		}
	}).Dial()
	defer closeAndDrain(conn)
	send(conn, ping)
	testkit.Must(t, until(t, conn, `"resumed"`).Err)
}

func TestARedirectIsFollowedOnlyWithinTheOrigin(t *testing.T) {
	other := testkit.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other origin was called") })
	for location, want := range map[string]string{"/mcp/": `"team":"red"`, other.URL.String(): `credentials must not follow`} {
		remote := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/mcp" {
				status(http.StatusTemporaryRedirect, "Location: "+location)(w, r)
				return
			}
			_, _ = fmt.Fprintf(w, `{"id":1,"result":{"team":%q}}`, r.Header.Get("X-Team"))
		})
		testkit.Must(t, remote.AddHeader("X-Team: red"))
		conn := remote.Dial()
		send(conn, ping)
		event := until(t, conn, `"result"`)
		testkit.Matches(t, fmt.Sprint(string(event.Data), event.Err), want)
		closeAndDrain(conn)
	}
}

func TestAddHeader(t *testing.T) {
	t.Setenv("TOKEN", "opensesame")
	for line, want := range map[string]string{
		"Authorization: Bearer $TOKEN": `\[Bearer opensesame\]\] map\[TOKEN:opensesame authorization:opensesame\] <nil>`,
		"X-Price: $$5":                 `X-Price:\[\$5\]\] map\[\] <nil>`,
		"X-Key: ${NOT_SET_ANYWHERE}":   `needs \$NOT_SET_ANYWHERE`,
		"no colon":                     `is written 'Name: value'`,
		"two words: x":                 `is written 'Name: value'`,
		"X-A: 1\r\nX-B: 2":             `holds a line break`,
	} {
		remote, err := transport.NewRemote("http://127.0.0.1/mcp")
		testkit.Must(t, err)
		err = remote.AddHeader(line)
		testkit.Matches(t, fmt.Sprint(remote.Header, remote.Secrets(), err), want)
	}
}

func TestAListenerAdmitsOnlyItsOwnNames(t *testing.T) {
	listener, err := transport.Listen("0", []string{"container"})
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- listener.Serve(ctx, status(http.StatusNoContent)) }()

	for header, want := range map[string]int{
		"Host: localhost:1":             204,
		"Host: Container":               204,
		"Origin: http://127.0.0.1:5173": 204,
		"Host: evil.example":            403,
		"Origin: https://evil.example":  403,
		"Origin: null":                  403,
	} {
		if got := testkit.Fetch(t, "GET", listener.URL("/"), "", header).StatusCode; got != want {
			t.Errorf("%s: got %d, want %d", header, got, want)
		}
	}
	for address, want := range map[string]string{"nonsense": `is not an address`, listener.Addr().String(): `cannot listen on`} {
		_, err := transport.Listen(address, nil)
		testkit.Matches(t, fmt.Sprint(err), want)
	}
	cancel()
	testkit.Must(t, <-served)
}
