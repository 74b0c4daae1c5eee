package e2e

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/rawjson"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func post(ws *workspace, url, body string, headers ...string) *http.Response {
	ws.Helper()
	request, err := http.NewRequestWithContext(ws.Context(), http.MethodPost, url, strings.NewReader(body))
	ws.must(err)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
		if pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	ws.must(err)
	ws.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// answer returns a response's status and body.
func answer(ws *workspace, response *http.Response) string {
	ws.Helper()
	body, err := io.ReadAll(response.Body)
	ws.must(err)
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

func upstream(ws *workspace, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	ws.Cleanup(server.Close)
	return server
}

func TestEventsPassAsTheyArrive(t *testing.T) {
	ws := newWorkspace(t)
	first := "id: 7\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"method\":\"notifications/message\"}\r\n\r\n"
	second := `data: {"id":1,"result":{"x":"` + strings.Repeat("x", 5<<20) + "\"}}\n\n"
	received := make(chan struct{})
	server := upstream(ws, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, first)
		w.(http.Flusher).Flush()
		<-received
		_, _ = io.WriteString(w, second)
	})
	url, stop := ws.listen("record", "-o", "tape.jsonl", "--url", server.URL, "--listen", ":0", "--timeout", "1ms")
	response := post(ws, url, ping)
	got := make([]byte, len(first))
	_, err := io.ReadFull(response.Body, got)
	ws.must(err)
	ws.same("the first event", string(got), first)
	ws.matches(ws.read("tape.jsonl"), `"msg":\{"jsonrpc":"2.0","method":"notifications/message"\}`)
	close(received)
	ws.same("the second event", answer(ws, response), "200 "+second)
	stop()
	ws.matches(ws.run(0, "mcptape", "stats", "tape.jsonl"), `^ping +1 +0 +0 .* 5.2 MB`)
	ws.matches(ws.read("tape.jsonl")[5<<20:], `"exit":0\}\n\z`)
}

func TestStatusesAndCredentials(t *testing.T) {
	ws := newWorkspace(t)
	server := upstream(ws, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.Host != r.Context().Value(http.LocalAddrContextKey).(net.Addr).String():
			w.WriteHeader(http.StatusMisdirectedRequest)
		case r.URL.Path == "/mcp":
			http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
		case r.Header.Get("Authorization") == "":
			w.Header().Set("WWW-Authenticate", `Bearer realm="shop"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !bytes.Contains(body, []byte(`"id"`)):
			w.WriteHeader(http.StatusAccepted)
		default:
			w.Header().Set("Set-Cookie", "sid=cookievalue")
			w.Header().Set("Mcp-Session-Id", "realsessionid")
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Content-Type", "application/json")
			token := strings.Fields(r.Header.Get("Authorization"))[1]
			packed := gzip.NewWriter(w)
			_, _ = fmt.Fprintf(packed, `{"id":1,"result":{"you":"%s in realsessionid"}}`, token)
			_ = packed.Close()
		}
	})
	url, stop := ws.listen("record", "-o", "tape.jsonl", "--url", server.URL+"/mcp", "--listen", ":0")
	refused := post(ws, url, ping)
	ws.same("a challenge", answer(ws, refused)+refused.Header.Get("WWW-Authenticate"), `401 Bearer realm="shop"`)
	notified := post(ws, url, `{"method":"notifications/initialized"}`, "Authorization", "Bearer opensesame")
	ws.same("a notification", answer(ws, notified), "202 ")
	accepted := post(ws, url, ping, "Authorization", "Bearer opensesame", "Mcp-Param-Pin", "mirroredvalue")
	ws.same("an answer", answer(ws, accepted)+accepted.Header.Get("Set-Cookie"),
		`200 {"id":1,"result":{"you":"opensesame in realsessionid"}}sid=cookievalue`)
	ws.matches(answer(ws, post(ws, url, ping, "Host", "evil.example")), `^403`)
	ws.matches(answer(ws, post(ws, url, ping, "Origin", "https://evil.example")), `^403`)
	ws.matches(answer(ws, post(ws, url, strings.Repeat(" ", 64<<20+1))), `^413`)

	ws.write("ping.jsonl", ping+"\n")
	_, stderr, _ := ws.try("mcptape", "record", "--url", server.URL+"/mcp", "--script", "ping.jsonl")
	ws.matches(stderr, `no OAuth flow.*--header`)

	server.Close()
	ws.matches(answer(ws, post(ws, url, ping)), `^502 mcptape: cannot reach`)
	stop()
	recorded := ws.read("tape.jsonl")
	ws.matches(recorded, `"status":401.*realm`, `"status":202`, `"status":502`,
		`"you":"\[redacted:authorization\] in \[redacted:mcp-session-id\]"`)
	secrets := regexp.MustCompile(`opensesame|cookievalue|realsessionid|mirroredvalue`)
	if secret := secrets.FindString(recorded); secret != "" {
		t.Errorf("%s is on the tape", secret)
	}

	url, stop = ws.listen("replay", "tape.jsonl", "--listen", ":0")
	defer stop()
	ws.write("401.jsonl", strings.NewReplacer(`"ping"`, `"tools/list"`).Replace(recorded))
	url401, stop401 := ws.listen("replay", "401.jsonl", "--listen", ":0")
	defer stop401()
	refused = post(ws, url401, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	ws.matches(answer(ws, refused)+refused.Header.Get("WWW-Authenticate"), `^401 .*realm="shop"`)
	ws.matches(answer(ws, post(ws, url, ping, "Mcp-Session-Id", "unknown")), `^404`)
	ws.matches(answer(ws, post(ws, url, ping, "Mcp-Protocol-Version", "1999-01-01")), `^400`)
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	ws := newWorkspace(t).with("TOKEN=opensesame")
	other := upstream(ws, func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the other origin got %v", r.Header)
	})
	sent := make(chan string, 10)
	server := upstream(ws, func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("X-Team-Key")
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	ws.write("ping.jsonl", ping+"\n")
	_, stderr, code := ws.try("mcptape", "record", "--url", server.URL,
		"--header", "X-Team-Key: $TOKEN", "--script", "ping.jsonl")
	ws.matches(fmt.Sprint(code, " ", <-sent, " ", stderr), `^2 opensesame .*redirects to`)
}

func TestHTTPSNeedsATrustedCertificate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only here does a variable choose the system's roots")
	}
	ws := newWorkspace(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id := cmp.Or(string(rawjson.Get(body, "id")), "null")
		_, _ = fmt.Fprintf(w, `{"id":%s,"result":{"over":%q}}`, id, r.Proto)
	}))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ws.write("ping.jsonl", ping+"\n")
	ws.write("root.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	record := []string{"mcptape", "record", "--url", server.URL, "--script", "ping.jsonl", "-o", "-"}
	_, stderr, code := ws.try(record...)
	ws.matches(fmt.Sprint(code, " ", stderr), `^2 .*certificate`)
	ws.matches(ws.with("SSL_CERT_FILE=root.pem").run(0, record...), `"label":"ping","status":"ok".*HTTP/2`)
}

func TestOldSSEIsNamed(t *testing.T) {
	ws := newWorkspace(t)
	server := upstream(ws, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "event: endpoint\ndata: /messages?session=1\n\n")
	})
	ws.write("ping.jsonl", ping+"\n")
	_, stderr, code := ws.try("mcptape", "record", "--url", server.URL, "--script", "ping.jsonl")
	ws.matches(fmt.Sprint(code, " ", stderr), `^2 .*deprecated HTTP\+SSE`)
}

func TestTakenPortLeavesNoTape(t *testing.T) {
	ws := newWorkspace(t)
	server := upstream(ws, nil)
	_, stderr, code := ws.try("mcptape", "record", "--url", server.URL, "--listen", server.Listener.Addr().String())
	ws.matches(fmt.Sprint(code, " ", stderr), `^2 mcptape: cannot listen on 127.0.0.1:\d+: `)
	if _, err := os.Stat(filepath.Join(ws.dir, ".mcptape")); err == nil {
		t.Error("a tape was made")
	}
}

func TestResumesAStream(t *testing.T) {
	ws := newWorkspace(t)
	server := upstream(ws, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case r.Header.Get("Last-Event-ID") == "e1":
			_, _ = io.WriteString(w, "data: {\"id\":1,\"result\":{\"resumed\":true}}\n\n")
		case bytes.Contains(body, []byte(`"initialize"`)):
			_, _ = io.WriteString(w, "data: {\"id\":0,\"result\":{}}\n\n")
		case bytes.Contains(body, []byte(`"ping"`)):
			_, _ = io.WriteString(w, "id: e1\nretry: 10\ndata:\n\n")
		}
	})
	ws.write("ping.jsonl", ping+"\n")
	recorded := ws.run(0, "mcptape", "record", "--url", server.URL, "--script", "ping.jsonl", "-o", "-")
	ws.matches(recorded, `"status":"ok".*"resumed":true`)
}

func TestShrinkOverHTTP(t *testing.T) {
	ws := newWorkspace(t)
	url, _ := ws.goServer(false)
	const passes = `{"method":"tools/call","params":{"name":"test_simple_text"}}` + "\n"
	const fails = `{"method":"tools/call","params":{"name":"test_error_handling"}}` + "\n"
	ws.write("calls.jsonl", strings.Repeat(passes, 9)+fails)
	ws.run(0, "mcptape", "record", "--url", url, "--script", "calls.jsonl", "-o", "long.jsonl")
	ws.run(0, "mcptape", "shrink", "long.jsonl", "--url", url, "--until", `.status == "tool error"`, "-o", "short.jsonl")
	ws.matches(ws.run(0, "mcptape", "show", "short.jsonl"), `^2 calls, 1 error$`)
}
