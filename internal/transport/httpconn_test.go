package transport_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
)

func TestCancelledCallsDoNotStayOpen(t *testing.T) {
	tests := []struct {
		name, params string
		mayStayOpen  int64
	}{
		{"legacy", `{}`, 64},
		{"modern", `{` + modernMeta + `}`, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var open atomic.Int64
			conn := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				switch mcp.Parse(body).Method {
				case mcp.Ping:
					_, _ = io.WriteString(w, `{"id":1,"result":{}}`)
				case mcp.ListTools:
					open.Add(1)
					<-r.Context().Done()
					open.Add(-1)
				}
			}).Dial()
			defer closeAndDrain(conn)
			for id := 100; id < 200; id++ {
				send(conn, fmt.Sprintf(`{"id":%d,"method":"tools/list","params":%s}`, id, test.params))
				send(conn, fmt.Sprintf(`{"method":"notifications/cancelled","params":{"requestId":%d}}`, id))
			}
			send(conn, ping)
			testkit.Must(t, until(t, conn, `"result"`).Err)
			testkit.Eventually(t, "the hang-ups", func() bool { return open.Load() <= test.mayStayOpen })
		})
	}
}

func TestAStreamIsResumedForAsLongAsItBringsEvents(t *testing.T) {
	conn := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		transport.StartSSE(w, http.StatusOK)
		if last, _ := strconv.Atoi(r.Header.Get("Last-Event-Id")); last < 30 {
			_, _ = fmt.Fprintf(w, "id: %d\nretry: 1\ndata:\n\n", last+1)
		} else {
			transport.WriteSSE(w, []byte(`{"id":1,"result":{}}`))
		}
	}).Dial()
	defer closeAndDrain(conn)
	send(conn, ping)
	testkit.Must(t, until(t, conn, `"result"`).Err)
}

func TestAbortDropsWhatIsNotYetSent(t *testing.T) {
	arrived := make(chan struct{}, 2)
	conn := testkit.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		arrived <- struct{}{}
		<-r.Context().Done()
	}).Dial()
	send(conn, `{"id":0,"method":"initialize"}`)
	send(conn, ping)
	<-arrived
	conn.Abort()
	if event := <-conn.Events(); event.End == nil {
		t.Errorf("got %+v before the end", event)
	}
	testkit.Equal(t, conn.Backlog(), transport.Backlog{Taken: 1})
}

func TestAListenerStopsThoughAHandlerDoesNot(t *testing.T) {
	listener, err := transport.Listen("0", nil)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- listener.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			transport.StartSSE(w, http.StatusOK)
			<-t.Context().Done()
		}))
	}()
	response := testkit.Fetch(t, "GET", listener.URL("/"), "")
	cancel()
	testkit.Must(t, <-served)
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("the response looked whole")
	}
}
