package replay

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

const (
	confirm     = `{"id":1,"method":"confirm"}`
	cancelFirst = `{"method":"notifications/cancelled","params":{"requestId":1}}`
	askingTape  = "> " + confirm + `
		< {"id":"s","method":"elicitation/create"}
		> {"id":"s","result":{}}
		< {"id":1,"result":"done"}`
)

func loadServer(t *testing.T, transcript string) (*Server, *testkit.Buffer) {
	warnings := &testkit.Buffer{}
	server, err := Load(testkit.Open(t, transcript), Options{Warnf: warnings.Warnf})
	testkit.Must(t, err)
	return server, warnings
}

func fetch(ctx context.Context, h http.Handler, method, session, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, method, "/mcp", strings.NewReader(body))
	request.Header.Set(mcp.HeaderSession, session)
	response := httptest.NewRecorder()
	h.ServeHTTP(response, request)
	return response
}

func openSession(t *testing.T, h http.Handler) string {
	return fetch(t.Context(), h, "POST", "", `{"id":0,"method":"initialize"}`).Header().Get(mcp.HeaderSession)
}

func TestTheSessionsThatAreIdleTheLongestAreForgotten(t *testing.T) {
	server, warnings := loadServer(t, askingTape)
	synctest.Test(t, func(t *testing.T) {
		h := server.Handler(t.Context()).(*httpServer)
		ping := func(session string) int {
			return fetch(t.Context(), h, "POST", session, `{"id":1,"method":"ping"}`).Code
		}
		streaming, used, abandoned := openSession(t, h), openSession(t, h), openSession(t, h)
		go fetch(t.Context(), h, "GET", streaming, "")
		synctest.Wait()
		ping(used)
		for range maxIdleSessions - 1 {
			h.sessions.release(h.sessions.open())
		}

		testkit.Equal(t, len(h.sessions.byID), maxIdleSessions+1)
		testkit.Equal(t, ping(abandoned), http.StatusNotFound)
		testkit.Equal(t, ping(used), http.StatusOK)
		testkit.Equal(t, ping(streaming), http.StatusOK)
		testkit.Matches(t, warnings.String(), `\Aover 5000 sessions are idle.*\n\z`)
	})
}

func TestOnlyMessagesThatWaitForAStreamAreLimited(t *testing.T) {
	const change = "\n" + `< {"method":"notifications/tools/list_changed"}`
	const grow = `{"id":1,"method":"grow"}`
	server, warnings := loadServer(t, "> "+grow+"\n"+`< {"id":1,"result":{}}`+strings.Repeat(change, maxBacklog+1))
	synctest.Test(t, func(t *testing.T) {
		h := server.Handler(t.Context())
		session := openSession(t, h)
		fetch(t.Context(), h, "POST", session, grow)
		testkit.Matches(t, warnings.String(), `\A1024 messages wait.*\n\z`)

		stream := make(chan string)
		go func() { stream <- fetch(t.Context(), h, "GET", session, "").Body.String() }()
		synctest.Wait()
		fetch(t.Context(), h, "POST", session, grow)
		fetch(t.Context(), h, "DELETE", session, "")
		testkit.Equal(t, strings.Count(<-stream, "list_changed"), 2*maxBacklog+1)
	})
}

func TestAClientWithoutASessionCannotCancelAnothersCall(t *testing.T) {
	server, _ := loadServer(t, askingTape)
	synctest.Test(t, func(t *testing.T) {
		h := server.Handler(t.Context())
		answer := make(chan string)
		go func() { answer <- fetch(t.Context(), h, "POST", "", confirm).Body.String() }()
		synctest.Wait()
		fetch(t.Context(), h, "POST", "", cancelFirst)
		fetch(t.Context(), h, "POST", "", `{"id":1,"result":{}}`)
		testkit.Matches(t, <-answer, `"id":1,"method":"elicitation/create"`, `"result":"done"`)
	})
}

func TestNothingIsKeptOfWhatHasEnded(t *testing.T) {
	const meta = `"params":{"_meta":{"` + mcp.MetaVersion + `":"2026-07-28","` + mcp.MetaCapabilities + `":{}}}`
	tests := []struct{ name, tape, request string }{
		{"a call that waits for a reply", askingTape, confirm},
		{"a subscription", `> {"id":1,"method":"a",` + meta + `}`, `{"id":1,"method":"subscriptions/listen",` + meta + `}`},
	}
	for _, test := range tests {
		server, _ := loadServer(t, test.tape)
		for _, ending := range []string{"cancelled", "abandoned"} {
			t.Run(test.name+" is "+ending, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					c := server.NewClient(t.Context(), nil)
					held := func() int {
						synctest.Wait()
						c.mu.Lock()
						defer c.mu.Unlock()
						return len(c.playing) + len(c.awaited) + len(c.listeners)
					}
					ctx, hangUp := context.WithCancel(t.Context())
					defer hangUp()
					go c.Receive([]byte(test.request), false).Play(ctx, func([]byte) {})
					testkit.Equal(t, held(), 2)

					if ending == "cancelled" {
						c.Receive([]byte(cancelFirst), false)
					} else {
						hangUp()
					}
					testkit.Equal(t, held(), 0)
				})
			})
		}
	}
}

func TestSessionsWithTheSameRulesShareOneIndex(t *testing.T) {
	session := `{"tape":1}` + "\n" + `{"ignore":".params.arguments.at"}` + testkit.ToolCall(1, "log", `{"at":1}`, `{}`)
	server, _ := loadServer(t, strings.Repeat(session, 50))
	const call = `{"id":1,"method":"tools/call","params":{"name":"log","arguments":{"at":2}}}`
	server.NewClient(t.Context(), nil).Receive([]byte(call), false)

	views := server.topics.byTopic[topic{label: "tools/call log"}].tiers[underRules].views
	testkit.Equal(t, len(views), 1)
	testkit.Equal(t, len(views[0].groups), 1)
	testkit.Equal(t, server.Misses(), 0)
}
