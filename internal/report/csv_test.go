package report_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestCSV(t *testing.T) {
	const heading = "n,session,time,from,id,method,name,label,status,latency_ms,request_bytes,answer_bytes,error,params," +
		"server\n"
	tests := []struct{ name, transcript, want string }{
		{
			"a failed call",
			timedCall(`"method":"tools/call","params":{"name":"sum"}`, failed),
			`1,s,2026-03-01T09:30:01.000000Z,client,1,tools/call,sum,tools/call sum,error,12.5,54,48,` +
				`'-32602 bad,"{""name"":""sum""}",`,
		},
		{"no time and no answer", `> {"id":1,"method":"ping"}`, "1,,,client,1,ping,,ping,no answer,,24,0,,,"},
		{"a named session", `{"tape":1,"name":"fs"}
			> {"id":1,"method":"ping"}`, "1,,,client,1,ping,,ping,no answer,,24,0,,,fs"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out strings.Builder
			testkit.Must(t, report.NewCSV(&out).Write(testkit.Calls(t, test.transcript)[0]))
			testkit.Equal(t, out.String(), heading+test.want+"\n")
		})
	}
}

func TestCSVCellsAreSafeInASpreadsheet(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"plain", "a=b", "a=b"},
		{"a formula", "=1+1", "'=1+1"},
		{"after spaces", "  @SUM(A1)", "'  @SUM(A1)"},
		{"full width", "＋1", "'＋1"},
		{"control characters", "\t=1\n", `\t=1\n`},
		{"too long", strings.Repeat("x", 40000), strings.Repeat("x", 32764) + "…"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out bytes.Buffer
			testkit.Must(t, report.NewCSV(&out).Write(&tape.Call{Session: &tape.Session{}, Name: test.text}))
			rows, err := csv.NewReader(&out).ReadAll()
			testkit.Must(t, err)
			testkit.Equal(t, rows[1][slices.Index(rows[0], "name")], test.want)
		})
	}
}
