package drive_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

// asking returns a server that asks the user each question before it answers a call.
func asking(t *testing.T, questions ...string) client.Target {
	return client.Target{Remote: testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := mcp.Parse(body)
		if m.Kind != mcp.Request {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if m.Method == mcp.CallTool {
			var batch [][]byte
			for i, question := range questions {
				batch = append(batch, fmt.Appendf(nil, `{"id":%d,"method":"elicitation/create","params":{"message":%q}}`, i, question))
			}
			_, _ = fmt.Fprintf(w, "data: %s\n\n", mcp.NewBatch(batch))
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", mcp.NewResult(m.ID, []byte(`{}`)))
	})}
}

func TestRequestsInAnotherOrderGetTheirOwnReplies(t *testing.T) {
	transcript := `> {"id":"call","method":"tools/call","params":{"name":"t"}}`
	for i, question := range []string{"old", "plain", "key [redacted:k]?"} {
		transcript += fmt.Sprintf(`
			< {"id":%d,"method":"elicitation/create","params":{"message":%q}}
			> {"id":%[1]d,"result":{"to":%[1]d}}`, i, question)
	}
	player, _ := newPlayer(asking(t, "key abc?", "plain", "new"))
	_, sent := play(t, player, transcript+"\n"+`< {"id":"call","result":{}}`)
	testkit.Matches(t, sent, `"id":0,"result":\{"to":2\}`, `"id":1,"result":\{"to":1\}`, `"id":2,"result":\{"to":0\}`)
}

func TestAPlaceholderYieldsToAnEqualRequestOfTheSameCall(t *testing.T) {
	const transcript = `> {"id":"call","method":"tools/call","params":{"name":"t"}}
		< {"id":1,"method":"elicitation/create","params":{"message":"[redacted:q]"}}
		> {"id":1,"result":{"to":"hidden"}}
		< {"id":2,"method":"elicitation/create","params":{"message":"plain"}}
		> {"id":2,"result":{"to":"plain"}}
		< {"id":"call","result":{}}
		> {"id":"later","method":"tools/call","params":{"name":"t"}}
		< {"id":3,"method":"elicitation/create","params":{"message":"later"}}
		> {"id":3,"result":{"to":"later"}}
		< {"id":"later","result":{}}`
	player, _ := newPlayer(asking(t, "plain", "later"))
	_, sent := play(t, player, transcript)
	testkit.Matches(t, sent, `"id":0,"result":\{"to":"plain"\}`, `"id":1,"result":\{"to":"hidden"\}`)
}

func TestAFloodOfRequestsIsCountedNotKept(t *testing.T) {
	player, _ := newPlayer(asking(t, strings.Fields(strings.Repeat("again ", drive.MaxUnexpected+5))...))
	outcome, _ := play(t, player, testkit.ToolCall(1, "t", `{}`, `{}`))
	testkit.Equal(t, len(outcome.Results), 1+drive.MaxUnexpected)
	testkit.Equal(t, outcome.MoreUnexpected, 5)
}
