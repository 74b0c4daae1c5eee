package record

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

const (
	ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	pong = `{"jsonrpc":"2.0","id":1,"result":{}}`
)

// A runningProxy is a reverse proxy with what it has written so far.
type runningProxy struct {
	url            string
	tape, warnings testkit.Buffer
	stop           func()
}

func newRecorder(t testing.TB, out io.Writer) *Recorder {
	return New(out, "first", redact.New(redact.Options{}), func(err error) { t.Error(err) })
}

func startProxy(t *testing.T, remote *transport.Remote) *runningProxy {
	listener, err := transport.Listen(":0", nil)
	testkit.Must(t, err)
	p := &runningProxy{url: listener.URL("")}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- HTTP(ctx, listener, remote, newRecorder(t, &p.tape), tape.Header{Transport: "http"}, p.warnings.Warn)
	}()
	p.stop = sync.OnceFunc(func() {
		cancel()
		testkit.Must(t, <-served)
	})
	t.Cleanup(p.stop)
	return p
}

var recordedCalls = map[string]string{
	"2025-11-25": `initialize: ok
tools/list: ok
tools/call echo: ok
tools/call count: ok
tools/call confirm: ok
elicitation/create: ok
tools/call grow: ok`,
	"2026-07-28": `tools/list: ok
tools/call echo: ok
tools/call count: ok
tools/call confirm: input required
tools/call confirm: ok
tools/call grow: ok`,
}

func TestHTTPProxyIsInvisibleToTheSDK(t *testing.T) {
	for _, version := range testkit.Eras {
		t.Run(version, func(t *testing.T) {
			p := startProxy(t, testkit.ServeSDK(t, version))
			testkit.Equal(t, testkit.Converse(t, testkit.OverHTTP(p.url), version), testkit.Conversation)
			p.stop()

			testkit.Matches(t, testkit.Outline(testkit.Calls(t, p.tape.String())), recordedCalls[version])
			testkit.Equal(t, len(testkit.Load(t, p.tape.String()).Sessions), 1)
			testkit.Matches(t, p.tape.String(), `notifications/progress`, `tools/list_changed`, `"exit":0\}\n\z`)
			testkit.Equal(t, p.warnings.String(), "")
		})
	}
}

func TestEachHTTPSessionIsASessionOnTheTape(t *testing.T) {
	remote := testkit.ServeSDK(t, "2025-11-25")
	p := startProxy(t, remote)
	initialize := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`
	headers := []string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}
	var sessions []string
	for range 2 {
		response := testkit.Fetch(t, "POST", p.url, initialize, headers...)
		testkit.StatusAndBody(t, response)
		sessions = append(sessions, "Mcp-Session-Id: "+response.Header.Get("Mcp-Session-Id"))
	}
	testkit.StatusAndBody(t, testkit.Fetch(t, "POST", p.url, ping, append(headers, sessions[0])...))
	testkit.StatusAndBody(t, testkit.Fetch(t, "DELETE", p.url, "", sessions[0]))

	recorded := testkit.Load(t, p.tape.String()).Sessions
	testkit.Equal(t, testkit.Outline(recorded[0].Calls), "initialize: ok\nping: ok")
	testkit.Equal(t, testkit.Outline(recorded[1].Calls), "initialize: ok")
	testkit.Equal(t, strings.Count(p.tape.String(), `"exit":0`), 1)
}

func TestBridgeLetsAStdioClientUseARemoteServer(t *testing.T) {
	for _, version := range testkit.Eras {
		t.Run(version, func(t *testing.T) {
			remote := testkit.ServeSDK(t, version)
			var recorded, warnings testkit.Buffer
			pipes := testkit.OverPipes(t, func(in io.Reader, out io.Writer) {
				client := Client{In: in, Out: out, Timeout: time.Minute}
				Bridge(client, remote.Dial(), newRecorder(t, &recorded), tape.Header{}, warnings.Warn)
			})
			testkit.Equal(t, testkit.Converse(t, pipes, version), testkit.Conversation)
			testkit.Matches(t, testkit.Outline(testkit.Calls(t, recorded.String())), recordedCalls[version])
			testkit.Equal(t, warnings.String(), "")
		})
	}
}

func TestBridgeAnswersARefusedRequestWithAnError(t *testing.T) {
	remote := testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	var out, recorded, warnings testkit.Buffer
	client := Client{In: strings.NewReader(ping + "\n\n"), Out: &out, Timeout: time.Minute}
	Bridge(client, remote.Dial(), newRecorder(t, &recorded), tape.Header{}, warnings.Warn)

	testkit.Matches(t, out.String(), `\A\{"jsonrpc":"2.0","id":1,"error":.*HTTP 429.*\n\z`)
	testkit.Matches(t, warnings.String(), `HTTP 429`)
	testkit.Equal(t, testkit.Outline(testkit.Calls(t, recorded.String())), "ping: error")
}

func TestBridgeDoesNotWaitForACallThatItHasFailed(t *testing.T) {
	remote := testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) { transport.StartSSE(w, http.StatusOK) })
	var out testkit.Buffer
	client := Client{In: strings.NewReader(ping + "\n"), Out: &out, Timeout: time.Hour}
	Bridge(client, remote.Dial(), newRecorder(t, io.Discard), tape.Header{}, func(error) {})
	testkit.Matches(t, out.String(), `"id":1,"error":.*without an answer`)
}

func gzipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return out.String()
}

func TestResponsesPassUnchanged(t *testing.T) {
	const events = "Content-Type: text/event-stream"
	tests := []struct {
		name                 string
		status               int
		header, body, onTape string
	}{
		{"JSON", 200, "Content-Type: application/json", pong + "\n", `"status":"ok"`},
		{"events", 200, events, ": hello\r\n\r\nid: 7\r\ndata: " + pong + "\r\n\r\n", `"status":"ok"`},
		{"gzip", 200, "Content-Encoding: gzip", gzipped(pong), `"status":"ok"`},
		{"broken gzip", 200, "Content-Encoding: gzip", "not gzip at all", `"closed":"server"`},
		{"another encoding", 200, "Content-Encoding: br", "\x01\x02", `"omitted":"a body in the encoding \\"br\\""`},
		{"a stream without its answer", 200, events, ": bye\n\n", `"closed":"server"`},
		{"a challenge", 401, `Www-Authenticate: Bearer realm="shop"`, "", `"status":401.*realm`},
		{"a page", 503, "Retry-After: 5", "<html>down</html>", `"retry-after":"5".*"text":"<html>down`},
		{"a redirect", 302, "Location: /elsewhere", "", `"status":302`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			name, value, _ := strings.Cut(test.header, ": ")
			p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header()["Content-Type"] = nil
				w.Header().Set(name, value)
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.body)
			}))
			response := testkit.Fetch(t, "POST", p.url, ping)
			testkit.Equal(t, testkit.StatusAndBody(t, response), fmt.Sprintf("%d %s", test.status, test.body))
			testkit.Equal(t, response.Header.Get(name), value)
			if name != "Content-Type" {
				testkit.Equal(t, response.Header.Get("Content-Type"), "")
			}
			p.stop()
			testkit.Matches(t, p.tape.String(), test.onTape)
		})
	}
}

func TestWhatTheServerIsSent(t *testing.T) {
	tests := []struct {
		name, path string
		headers    []string
		want       string
	}{
		{"the root is the endpoint", "/", nil, `^/mcp\?key=k `},
		{"a query is added", "/mcp?a=1;b", nil, `^/mcp\?key=k&a=1;b `},
		{"our header goes to the endpoint", "/mcp", nil, `X-Team:\[red\]`},
		{"other paths get no credential", "/.well-known/x", []string{"User-Agent: "}, `^/.well-known/x map\[\]$`},
		{"only gzip is offered", "/", []string{"Accept-Encoding: br, gzip"}, `Accept-Encoding:\[gzip\]`},
		{"forwarding headers pass", "/", []string{"X-Forwarded-For: 10.0.0.1"}, `X-Forwarded-For:\[10.0.0.1\]`},
		{
			"hop-by-hop headers stop", "/x",
			[]string{"User-Agent: ", "Connection: Upgrade, X-Hop", "X-Hop: 1", "Upgrade: h2c", "Te: trailers"},
			`^/x map\[\]$`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			remote := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
				r.Header.Del("Content-Length")
				_, _ = fmt.Fprint(w, r.URL, " ", r.Header)
			})
			remote.URL.RawQuery = "key=k"
			testkit.Must(t, remote.AddHeader("X-Team: red"))
			response := testkit.Fetch(t, "POST", startProxy(t, remote).url+test.path, ping, test.headers...)
			testkit.Matches(t, strings.TrimPrefix(testkit.StatusAndBody(t, response), "200 "), test.want)
		})
	}
}

func TestAnEventIsOnTheTapeWhenTheClientHasIt(t *testing.T) {
	const event = `data: {"jsonrpc":"2.0","method":"notifications/message"}` + "\n\n"
	p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		transport.StartSSE(w, http.StatusOK)
		_, _ = io.WriteString(w, event)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	response := testkit.Fetch(t, "POST", p.url, ping)
	_, err := io.ReadFull(response.Body, make([]byte, len(event)))
	testkit.Must(t, err)
	testkit.Matches(t, p.tape.String(), `notifications/message`)

	testkit.Must(t, response.Body.Close())
	testkit.Eventually(t, "the hang-up", func() bool { return strings.Contains(p.tape.String(), `"closed":"client"`) })
}

func TestABrokenResponseReachesTheClientBroken(t *testing.T) {
	p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		transport.StartSSE(w, http.StatusOK)
		transport.WriteSSE(w, []byte(`{"method":"notifications/message"}`))
		panic(http.ErrAbortHandler)
	}))
	if body, err := io.ReadAll(testkit.Fetch(t, "POST", p.url, ping).Body); err == nil {
		t.Errorf("%q looked whole", body)
	}
}

func TestAStreamThatBreaksAtOnceStillDeliversItsHeaders(t *testing.T) {
	p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		transport.StartSSE(w, http.StatusOK)
		panic(http.ErrAbortHandler)
	}))
	// The break races with the headers, so one try would prove little.
	for range 300 {
		response := testkit.Fetch(t, "POST", p.url, ping)
		testkit.Equal(t, response.Header.Get("Content-Type"), transport.EventStream)
		if body, err := io.ReadAll(response.Body); err == nil {
			t.Fatalf("%q looked whole", body)
		}
	}
}

func TestAnUnreachableServerIsA502(t *testing.T) {
	p := startProxy(t, testkit.Serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	testkit.Matches(t, testkit.StatusAndBody(t, testkit.Fetch(t, "POST", p.url, ping)), `^502 mcptape: cannot reach`)
	testkit.Matches(t, p.warnings.String(), `^cannot reach`)
	testkit.Equal(t, testkit.Outline(testkit.Calls(t, p.tape.String())), "ping: error")
}

func TestEchoedCredentialsAreHidden(t *testing.T) {
	for header, label := range map[string]string{
		"Authorization: Bearer opensesame-1": "authorization",
		"X-Team-Key: opensesame-1":           "x-team-key",
		"X-Csrftoken: opensesame-1":          "x-csrftoken",
		"Cookie: lang=de; sid=opensesame-1":  "cookie-sid",
		"Mcp-Session-Id: opensesame-1":       "mcp-session-id",
	} {
		p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"id":1,"result":{"you":"opensesame-1"}}`)
		}))
		testkit.Matches(t, testkit.StatusAndBody(t, testkit.Fetch(t, "POST", p.url, ping, header)), `opensesame-1`)
		testkit.Matches(t, p.tape.String(), `"you":"\[redacted:`+label+`\]"`)
		testkit.Lacks(t, p.tape.String(), `opensesame`)
	}
}
