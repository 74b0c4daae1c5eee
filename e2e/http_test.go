package e2e

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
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

func post(d *desk, url, body string, headers ...string) *http.Response {
	d.Helper()
	request, err := http.NewRequestWithContext(d.Context(), http.MethodPost, url, strings.NewReader(body))
	d.must(err)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	d.must(err)
	d.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// answer returns a response's status and body.
func answer(d *desk, response *http.Response) string {
	d.Helper()
	body, err := io.ReadAll(response.Body)
	d.must(err)
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

func upstream(d *desk, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	d.Cleanup(server.Close)
	return server
}

func TestEventsPassAsTheyArrive(t *testing.T) {
	d := newDesk(t)
	first := "id: 7\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"method\":\"notifications/message\"}\r\n\r\n"
	second := `data: {"id":1,"result":{"x":"` + strings.Repeat("x", 5<<20) + "\"}}\n\n"
	received := make(chan struct{})
	server := upstream(d, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, first)
		w.(http.Flusher).Flush()
		<-received
		_, _ = io.WriteString(w, second)
	})
	url, stop := d.listen("record", "-o", "tape.jsonl", "--url", server.URL, "--listen", ":0", "--timeout", "1ms")
	response := post(d, url, ping)
	got := make([]byte, len(first))
	_, err := io.ReadFull(response.Body, got)
	d.must(err)
	d.same("the first event", string(got), first)
	d.matches(d.read("tape.jsonl"), `"msg":\{"jsonrpc":"2.0","method":"notifications/message"\}`)
	close(received)
	d.same("the second event", answer(d, response), "200 "+second)
	stop()
	d.matches(d.run(0, "mcptape", "stats", "tape.jsonl"), `^ping +1 +0 +0 .* 5.2 MB`)
	d.matches(d.read("tape.jsonl")[5<<20:], `"exit":0\}\n\z`)
}

func TestStatusesAndCredentials(t *testing.T) {
	d := newDesk(t)
	server := upstream(d, func(w http.ResponseWriter, r *http.Request) {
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
			maps.Copy(w.Header(), http.Header{"Set-Cookie": {"sid=cookievalue"}, "Mcp-Session-Id": {"realsessionid"}, "Content-Encoding": {"gzip"}, "Content-Type": {"application/json"}})
			packed := gzip.NewWriter(w)
			_, _ = fmt.Fprintf(packed, `{"id":1,"result":{"you":"%s in realsessionid"}}`, strings.Fields(r.Header.Get("Authorization"))[1])
			_ = packed.Close()
		}
	})
	url, stop := d.listen("record", "-o", "tape.jsonl", "--url", server.URL+"/mcp", "--listen", ":0")
	refused := post(d, url, ping)
	d.same("a challenge", answer(d, refused)+refused.Header.Get("WWW-Authenticate"), `401 Bearer realm="shop"`)
	d.same("a notification", answer(d, post(d, url, `{"method":"notifications/initialized"}`, "Authorization", "Bearer opensesame")), "202 ")
	accepted := post(d, url, ping, "Authorization", "Bearer opensesame", "Mcp-Param-Pin", "mirroredvalue")
	d.same("an answer", answer(d, accepted)+accepted.Header.Get("Set-Cookie"), `200 {"id":1,"result":{"you":"opensesame in realsessionid"}}sid=cookievalue`)
	d.matches(answer(d, post(d, url, ping, "Host", "evil.example")), `^403`)
	d.matches(answer(d, post(d, url, ping, "Origin", "https://evil.example")), `^403`)
	d.matches(answer(d, post(d, url, strings.Repeat(" ", 64<<20+1))), `^413`)

	d.write("ping.jsonl", ping+"\n")
	_, stderr, _ := d.try("mcptape", "record", "--url", server.URL+"/mcp", "--script", "ping.jsonl")
	d.matches(stderr, `no OAuth flow.*--header`)

	server.Close()
	d.matches(answer(d, post(d, url, ping)), `^502 mcptape: cannot reach`)
	stop()
	recorded := d.read("tape.jsonl")
	d.matches(recorded, `"status":401.*realm`, `"status":202`, `"status":502`, `"you":"\[redacted:authorization\] in \[redacted:mcp-session-id\]"`)
	if secret := regexp.MustCompile(`opensesame|cookievalue|realsessionid|mirroredvalue`).FindString(recorded); secret != "" {
		t.Errorf("%s is on the tape", secret)
	}

	url, stop = d.listen("replay", "tape.jsonl", "--listen", ":0")
	defer stop()
	d.write("401.jsonl", strings.NewReplacer(`"ping"`, `"tools/list"`).Replace(recorded))
	url401, stop401 := d.listen("replay", "401.jsonl", "--listen", ":0")
	defer stop401()
	refused = post(d, url401, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	d.matches(answer(d, refused)+refused.Header.Get("WWW-Authenticate"), `^401 .*realm="shop"`)
	d.matches(answer(d, post(d, url, ping, "Mcp-Session-Id", "unknown")), `^404`)
	d.matches(answer(d, post(d, url, ping, "Mcp-Protocol-Version", "1999-01-01")), `^400`)
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	d := newDesk(t).with("TOKEN=opensesame")
	other := upstream(d, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other origin got %v", r.Header) })
	sent := make(chan string, 10)
	server := upstream(d, func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("X-Team-Key")
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	d.write("ping.jsonl", ping+"\n")
	_, stderr, code := d.try("mcptape", "record", "--url", server.URL, "--header", "X-Team-Key: $TOKEN", "--script", "ping.jsonl")
	d.matches(fmt.Sprint(code, " ", <-sent, " ", stderr), `^2 opensesame .*redirects to`)
}

func TestHTTPSNeedsATrustedCertificate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only here does a variable choose the system's roots")
	}
	d := newDesk(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, `{"id":%s,"result":{"over":%q}}`, cmp.Or(string(rawjson.Get(body, "id")), "null"), r.Proto)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	d.write("ping.jsonl", ping+"\n")
	d.write("root.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	record := []string{"mcptape", "record", "--url", server.URL, "--script", "ping.jsonl", "-o", "-"}
	_, stderr, code := d.try(record...)
	d.matches(fmt.Sprint(code, " ", stderr), `^2 .*certificate`)
	d.matches(d.with("SSL_CERT_FILE=root.pem").run(0, record...), `"label":"ping","status":"ok".*HTTP/2`)
}

func TestOldSSEIsNamed(t *testing.T) {
	d := newDesk(t)
	server := upstream(d, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "event: endpoint\ndata: /messages?session=1\n\n")
	})
	d.write("ping.jsonl", ping+"\n")
	_, stderr, code := d.try("mcptape", "record", "--url", server.URL, "--script", "ping.jsonl")
	d.matches(fmt.Sprint(code, " ", stderr), `^2 .*deprecated HTTP\+SSE`)
}

func TestTakenPortLeavesNoTape(t *testing.T) {
	d := newDesk(t)
	server := upstream(d, nil)
	_, stderr, code := d.try("mcptape", "record", "--url", server.URL, "--listen", server.Listener.Addr().String())
	d.matches(fmt.Sprint(code, " ", stderr), `^2 mcptape: cannot listen on 127.0.0.1:\d+: `)
	if _, err := os.Stat(filepath.Join(d.dir, ".mcptape")); err == nil {
		t.Error("a tape was made")
	}
}

func TestResumesAStream(t *testing.T) {
	d := newDesk(t)
	server := upstream(d, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case r.Header.Get("Last-Event-ID") == "e1":
			_, _ = io.WriteString(w, "data: {\"id\":1,\"result\":{\"resumed\":true}}\n\n")
		case bytes.Contains(body, []byte(`"initialize"`)):
			_, _ = io.WriteString(w, "data: {\"id\":\"mcptape-1\",\"result\":{}}\n\n")
		case bytes.Contains(body, []byte(`"ping"`)):
			_, _ = io.WriteString(w, "id: e1\nretry: 10\ndata:\n\n")
		}
	})
	d.write("ping.jsonl", ping+"\n")
	d.matches(d.run(0, "mcptape", "record", "--url", server.URL, "--script", "ping.jsonl", "-o", "-"), `"status":"ok".*"resumed":true`)
}

func TestShrinkOverHTTP(t *testing.T) {
	d := newDesk(t)
	url, _ := d.goServer(false)
	d.write("calls.jsonl", strings.Repeat(`{"method":"tools/call","params":{"name":"test_simple_text"}}`+"\n", 9)+`{"method":"tools/call","params":{"name":"test_error_handling"}}`+"\n")
	d.run(0, "mcptape", "record", "--url", url, "--script", "calls.jsonl", "-o", "long.jsonl")
	d.run(0, "mcptape", "shrink", "long.jsonl", "--url", url, "--until", `.status == "tool error"`, "-o", "short.jsonl")
	d.matches(d.run(0, "mcptape", "show", "short.jsonl"), `^2 calls, 1 error$`)
}
