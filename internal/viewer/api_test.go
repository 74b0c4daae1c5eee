package viewer

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/testkit"
)

// outline returns a line for each row: its key, kind, status, label and gist.
func outline(rows []rowJSON) string {
	var out strings.Builder
	for _, r := range rows {
		line := fmt.Sprintf("%s%s %s [%s] %s: %s", strings.Repeat("  ", r.Depth), r.Key, r.Kind, r.Status, r.Label, r.Gist)
		out.WriteString("\n" + strings.TrimRight(line, " "))
	}
	return out.String()
}

func TestRows(t *testing.T) {
	for _, test := range []struct{ name, transcript, want string }{
		{"a session", notes, `
1/line0 session [] notes: ./server -v
1/1 call [ok] tools/list:
1/2 call [ok] tools/call add: {"n":1}
  1/line3 notification [] notifications/progress: {"progressToken":7}
1/line4 note [] stderr: disk is full
1/3 call [tool error] tools/call add: no space
1/4 call [error] tools/call drop: -32602 unknown tool`},
		{"what does not belong", `
			{"tape":1,"url":"https://example.com/mcp"}
			{"from":"server","text":"Listening"}
			< {"hello":1}
			{"from":"ser
			< {"jsonrpc":"2.0","id":9,"result":{}}`, `
1/line0 session [] session: https://example.com/mcp
1/line1 stray [] stdout: Listening
1/line2 stray [] not JSON-RPC: {"hello":1}
1/line3 stray [] damaged line: {"from":"ser
1/1 call [ok] (request missing):`},
		{"a merge conflict", `
			{"tape":1,"url":"https://example.com/mcp"}
			=======`, `
1/line0 session [] session: https://example.com/mcp
1/line1 stray [] merge conflict: =======`},
		{
			"a long gist",
			testkit.ToolCall(1, "add", `{"a":"`+strings.Repeat("x", 300)+`"}`, `{}`),
			"\n" + `1/1 call [ok] tools/call add: {"a":"` + strings.Repeat("x", 194),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, outline(serveTapes(t, test.transcript).page("").Rows), test.want)
		})
	}
}

func TestFilters(t *testing.T) {
	s := serveTapes(t, notes, testkit.ToolCall(1, "add", `{"n":3}`, `{}`))
	for _, test := range []struct{ params, want string }{
		{"", "1/line0 1/1 1/2 1/line3 1/line4 1/3 1/4 2/1"},
		{"tape=2", "2/1"},
		{"tape=3", ""},
		{"method=tools/list", "1/1"},
		{"tool=add", "1/2 1/line3 1/3 2/1"},
		{"status=tool+error", "1/3"},
		{"status=errors", "1/3 1/4"},
		{"tool=add&status=errors", "1/3"},
		{"text=bought+MILK", "1/2 1/line3"},
		{"text=disk", "1/line4"},
		{"text=disk&tool=add", ""},
		{"jq=" + url.QueryEscape(".params.arguments.n > 1"), "1/3 2/1"},
		{"text=space&jq=" + url.QueryEscape(".params.arguments.n > 1"), "1/3"},
	} {
		t.Run(test.params, func(t *testing.T) { testkit.Equal(t, keysOf(s.page(test.params).Rows), test.want) })
	}
}

func TestBadRequests(t *testing.T) {
	s := serveTapes(t, notes)
	for _, test := range []struct{ path, want string }{
		{"api/rows?jq=(", `^400 .`},
		{"api/rows?jq=" + url.QueryEscape(`error("boom")`), `^400 .*boom`},
		{"api/tape?jq=(", `^400 .`},
		{"api/detail?key=1/0", `^400 there is no such call$`},
		{"api/detail?key=1/5", `^400 there is no such call$`},
		{"api/detail?key=1/line7", `^400 there is no such call$`},
		{"api/detail?key=1/x", `^400 there is no such call$`},
		{"api/detail?key=2/1", `^400 there is no such call$`},
		{"api/comparison?a=1&b=2", `^400 there is no such tape$`},
	} {
		t.Run(test.path, func(t *testing.T) { testkit.Matches(t, s.get(test.path), test.want) })
	}
}

func TestWindow(t *testing.T) {
	s := serveTapes(t, notes)
	for _, test := range []struct {
		params, keys  string
		offset, found int
	}{
		{"offset=1&limit=2", "1/1 1/2", 1, -1},
		{"offset=99&limit=2", "1/3 1/4", 5, -1},
		{"offset=-1&limit=0", "1/line0", 0, -1},
		{"find=1/2&limit=3", "1/1 1/2 1/line3", 1, 2},
		{"find=1/9&offset=1&limit=1", "1/1", 1, -1},
	} {
		t.Run(test.params, func(t *testing.T) {
			page := s.page(test.params)
			testkit.Equal(t, keysOf(page.Rows), test.keys)
			testkit.Equal(t, page.Offset, test.offset)
			testkit.Equal(t, page.Found, test.found)
			testkit.Equal(t, page.Count, 7)
		})
	}
}

func TestAnUnchangedPageIsNotSentAgain(t *testing.T) {
	s := serveTapes(t, notes)
	version := s.page("").Version
	testkit.Equal(t, s.get(fmt.Sprint("api/rows?since=", version)), "204 ")
	testkit.Matches(t, s.get(fmt.Sprint("api/rows?since=", version-1)), `^200 `)
}

func TestSummaryCountsTheSelectionAndOffersEveryChoice(t *testing.T) {
	summary := serveTapes(t, notes).page("tool=add").Summary
	testkit.Equal(t, summary.Total.Calls, 2)
	testkit.Equal(t, summary.Total.Errors, 1)
	testkit.Equal(t, len(summary.Tools), 1)
	testkit.Equal(t, fmt.Sprint(summary.Methods), "[tools/call tools/list]")
	testkit.Equal(t, fmt.Sprint(summary.Names), "[add drop]")
	testkit.Equal(t, fmt.Sprint(summary.Statuses), "[error ok tool error]")
}

// pingAt returns a ping that is sent at a second of 1970, and answered 5 ms later.
func pingAt(second int) string {
	return fmt.Sprintf(`
		{"time":"1970-01-01T00:00:%02[1]d.000Z","from":"client","msg":{"jsonrpc":"2.0","id":%[1]d,"method":"ping"}}
		{"time":"1970-01-01T00:00:%02[1]d.005Z","from":"server","msg":{"jsonrpc":"2.0","id":%[1]d,"result":{}}}
	`, second)
}

func TestTapesShareOneTimeline(t *testing.T) {
	s := serveTapes(t, pingAt(1)+pingAt(3), pingAt(2))
	testkit.Equal(t, keysOf(s.page("").Rows), "1/1 2/1 1/2")
	testkit.Matches(t, s.get("api/rows"),
		`"key":"1/1","tape":"a.jsonl","kind":"call","from":"client","depth":0,"n":1,"label":"ping",`,
		`"gist":"","status":"ok","time":1000,"latency":5,"size":36`,
		`"spread":\[(5,){20}5\]`)
}

func TestSelectDropsCalls(t *testing.T) {
	expr, err := filter.Compile(`.status == "error"`)
	testkit.Must(t, err)
	in := testkit.Input(t, "")
	in.Select = []*filter.Expr{expr}
	s := serve(t, in, writeTapes(t, notes))
	s.waitUntilRead()
	testkit.Equal(t, keysOf(s.page("").Rows), "1/line0 1/line4 1/4")
	downloaded := strings.TrimPrefix(s.get("api/tape"), "200 ")
	testkit.Equal(t, testkit.Outline(testkit.Calls(t, downloaded)), "tools/call drop: error")
}

func TestDetail(t *testing.T) {
	large := `> {"jsonrpc":"2.0","method":"m","params":"` + strings.Repeat("x", 512<<10) + `"}`
	cancelled := `
		> {"jsonrpc":"2.0","id":1,"method":"ping"}
		> {"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
		< {"jsonrpc":"2.0","id":1,"result":{}}`
	s := serveTapes(t, notes, large, cancelled, pingAt(1))
	for _, test := range []struct{ params, want string }{
		{"key=1/1", `
Request, line 2, 46 bytes: {"jsonrpc":"2.0","id":1,"method":"tools/list"}
Answer, line 3, 46 bytes: {"jsonrpc":"2.0","id":1,"result":{"tools":[]}}`},
		{"key=1/line0", "\n" + `Line, line 1, 53 bytes: {"tape":1,"name":"notes","command":["./server","-v"]}`},
		{"key=1/line4", "\nLine, line 7, 12 bytes: disk is full"},
		{"key=2/line0", "\nLine, line 1, 524330 bytes"},
		{"key=2/line0&whole", "\nLine, line 1, 524330 bytes: " + large[2:]},
		{"key=3/1", `
Request, line 1, 40 bytes: {"jsonrpc":"2.0","id":1,"method":"ping"}
Answer, line 3, 36 bytes: {"jsonrpc":"2.0","id":1,"result":{}}`},
	} {
		t.Run(test.params, func(t *testing.T) {
			var detail detailJSON
			s.decode("api/detail?"+test.params, &detail)
			var got string
			for _, part := range detail.Parts {
				got += fmt.Sprintf("\n%s, line %d, %d bytes", part.Title, part.Line, part.Size)
				if part.Text != nil {
					got += ": " + *part.Text
				}
			}
			if got != test.want {
				t.Errorf("\n got: %.300s\nwant: %.300s", got, test.want)
			}
		})
	}
	testkit.Matches(t, s.get("api/detail?key=4/1"), `"title":"Answer","line":2,"time":"1970-01-01T00:00:01.0050*Z"`)
}

func TestDownload(t *testing.T) {
	s := serveTapes(t, notes, pingAt(1))
	testkit.Equal(t, s.get("api/tape"), "200 "+testkit.Tape(notes+pingAt(1)))
	testkit.Equal(t, s.get("api/tape?tape=1"), "200 "+testkit.Tape(notes))
	for _, test := range []struct{ params, want string }{
		{"status=errors", "tools/call add: tool error\ntools/call drop: error"},
		{"text=milk", "tools/call add: ok"},
		{"method=ping", "ping: ok"},
	} {
		t.Run(test.params, func(t *testing.T) {
			downloaded := strings.TrimPrefix(s.get("api/tape?"+test.params), "200 ")
			testkit.Equal(t, testkit.Outline(testkit.Calls(t, downloaded)), test.want)
		})
	}
}
