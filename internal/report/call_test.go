package report_test

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestPrintCall(t *testing.T) {
	tests := []struct{ name, transcript, want string }{
		{"a timed call", timedCall(`"method":"ping"`, succeeded), `
			call 1  ping  ok  12.5ms  2026-03-01T09:30:01.000000Z

			request from the client, line 1
			{
			  "id": 1,
			  "method": "ping"
			}

			answer from the server, line 2
			{
			  "id": 1,
			  "result": {}
			}`},
		{"order and numbers are kept, and text is expanded", `
			> {"method":"m","id":1.0,"params":[12345678901234567890,"{\"a\":[]}","one\ntwo","end\n"]}`, `
			call 1  m  no answer

			request from the client, line 1
			{
			  "method": "m",
			  "id": 1.0,
			  "params": [
			    12345678901234567890,
			    (JSON text) {
			      "a": []
			    },
			    (text)
			      | one
			      | two
			    "end\n"
			  ]
			}`},
		{"an HTTP error", `
			{"from":"client","http":{"exchange":1},"omitted":"its params","msg":{"id":1,"method":"ping"}}
			{"from":"server","http":{"exchange":1,"status":401},"text":"log in first"}`, `
			call 1  ping  error

			request from the client, line 1, without its params
			{
			  "id": 1,
			  "method": "ping"
			}

			answer from the server, line 2, HTTP 401
			log in first`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out strings.Builder
			report.PrintCall(term.Screen{Writer: &out}, testkit.Calls(t, test.transcript)[0])
			testkit.Equal(t, out.String(), unindent(test.want))
		})
	}
}

func TestPrintCallShowsRelatedMessagesBeforeTheAnswer(t *testing.T) {
	var out strings.Builder
	report.PrintCall(term.Screen{Writer: &out}, testkit.Calls(t, `
		> {"id":1,"method":"tools/call"}
		< {"id":7,"method":"roots/list"}
		< {"method":"notifications/message"}
		> {"id":7,"result":{}}
		< {"id":1,"result":{}}`)[0])
	titles := ""
	for line := range strings.Lines(out.String()) {
		if strings.Contains(line, " from the ") {
			titles += line
		}
	}
	testkit.Equal(t, titles, unindent(`
		request from the client, line 1
		request from the server, line 2
		answer from the client, line 4
		notification from the server, line 3
		answer from the server, line 5`))
}
