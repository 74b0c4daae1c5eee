package client_test

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

// wantMeanwhile makes a call that gets no answer, and waits until a timeout would show what want matches.
func wantMeanwhile(t *testing.T, target client.Target, want string) {
	t.Helper()
	hide := strings.NewReplacer("hunter2", "[hidden]").Replace
	c, err := client.Dial(t.Context(), target, client.Options{Timeout: time.Minute, Hide: hide})
	testkit.Must(t, err)
	defer c.Close()
	c.Prepare(mcp.Message{Method: "slow"})
	call := c.Send([]byte(`{"jsonrpc":"2.0","id":7,"method":"slow"}`))[0]
	testkit.Eventually(t, want, func() bool {
		c.Pause(time.Millisecond)
		return regexp.MustCompile(want).MatchString(strings.Join(c.DescribeWait(call), "\n"))
	})
	testkit.Equal(t, errors.Is(c.Await(call, client.Deadline{}), client.ErrTimedOut), true)
	testkit.Matches(t, strings.Join(c.Meanwhile(), "\n"), want)
}

func TestATimeoutShowsWhatCame(t *testing.T) {
	const progress = `{"jsonrpc":"2.0","method":"notifications/progress"}` + "\n"
	tests := []struct{ name, output, want string }{
		{"nothing", "", `^the server sent nothing`},
		{"a null id", `{"id":null,"error":"db is down"}` + "\n", `with the id null, not 7: .*db is down`},
		{"an id of another type", `{"id":"7","result":{}}` + "\n", `the id "7", which is of another type than 7`},
		{"text", "login hunter2\n", `not one JSON value: login \[hidden\]$`},
		{"half a line", `{"id":7,`, `a line without its newline: \{"id":7,$`},
		{"stderr", "$STDERRstuck\n", `wrote to stderr: stuck$`},
		{
			"a flood", `{"error":{}}` + "\n" + strings.Repeat(progress, 50),
			`without an id.*\n.*50 messages, .* last 3:(\n.*progress.*){3}\z`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			wantMeanwhile(t, client.Target{Command: testkit.Scripted(map[string]string{"slow": test.output})}, test.want)
		})
	}
}

func TestATimeoutShowsAnUnfinishedResponse(t *testing.T) {
	remote := testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := mcp.Parse(body)
		switch {
		case m.Method == "slow":
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, ": hello\n\ndata: {}\n")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case m.Kind == mcp.Request:
			_, _ = w.Write(mcp.NewResult(m.ID, []byte(`{}`)))
		}
	})
	wantMeanwhile(t, client.Target{Remote: remote}, `HTTP 200 OK and text/event-stream\n.*without its end: data: \{\}$`)
}
