package mcp

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, test := range []struct {
		msg   string
		kind  Kind
		label string
	}{
		{`{"id":1,"method":"tools/call","params":{"name":"sum"}}`, Request, "tools/call sum"},
		{`{"id":1,"method":"resources/read","params":{"uri":"a://b","name":"x"}}`, Request, "resources/read a://b"},
		{`{"method":"notifications/progress"}`, Notification, "notifications/progress"},
		{`{"id":1,"result":{}}`, Answer, ""},
		{`{"id":null,"error":{}}`, Answer, ""},
		{`{"id":1}`, Malformed, ""},
		{`{"id":1,"method":"cut`, Malformed, ""},
	} {
		if m := Parse([]byte(test.msg)); m.Kind != test.kind || m.Label() != test.label {
			t.Errorf("%s: kind %d, label %q", test.msg, m.Kind, m.Label())
		}
	}
}

func TestSplitJoinsLongRunsOfElementsThatAreNoMessages(t *testing.T) {
	const ping = `{"id":1,"method":"ping"}`
	messages, err := Split([]byte("[" + strings.Repeat("0,", 10) + `1, {"id":2},"3",` + ping + ",{},[]]"))
	var got []string
	for _, m := range messages {
		got = append(got, string(m.Raw))
	}
	want := append(slices.Repeat([]string{"0"}, 10), `1, {"id":2},"3"`, ping, "{},[]")
	if err != nil || !slices.Equal(got, want) || messages[11].Kind != Request {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTexts(t *testing.T) {
	const modern = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`
	var legacyPeers, modernPeers Peers
	legacyPeers.Note(Initialize, []byte(`{"clientInfo":{"name":"c","version":"1"}}`),
		[]byte(`{"protocolVersion":"2025-06-18","serverInfo":{"name":"s"}}`))
	modernPeers.Note(ListTools, []byte(modern), []byte(`{"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"s"}}}`))
	batch := NewBatch([][]byte{NewRequest([]byte("1"), Ping, nil), NewRequest(nil, Initialized, []byte("{}"))})

	for _, test := range []struct{ got, want string }{
		{string(batch), `[{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","method":"notifications/initialized","params":{}}]`},
		{fmt.Sprint(len(RequestsIn(batch))), "1"},
		{string(NewError(nil, CodeParse, "bad", nil)), `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"bad"}}`},
		{fmt.Sprint(IDKey([]byte(`1.0`)) == IDKey([]byte(`1`)), IDKey([]byte(`"1"`)) == IDKey([]byte(`1`))), "true false"},
		{fmt.Sprint(legacyPeers, modernPeers), "{c 1 s 2025-06-18} { s 2026-07-28}"},
		{MissingMeta([]byte(modern)), MetaCapabilities},
		{Gist(CallTool, []byte(`{"name":"sum","arguments":{"a":1}}`)), `{"a":1}`},
		{Gist(ReadResource, []byte(`{"uri":"a","_meta":{}}`)), ""},
		{ErrorText(nil, []byte(`{"code":5,"message":"no"}`)), "5 no"},
		{ErrorText([]byte(`{"isError":true,"content":[{},{"text":"no"}]}`), nil), "no"},
		{ErrorText([]byte(`{"content":[{"text":"fine"}]}`), nil), ""},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}

func TestArgumentsInHeaders(t *testing.T) {
	var params ParamHeaders
	params.Learn([]byte(`{"tools":[{"name":"t","inputSchema":{"properties":{
		"a":{"x-mcp-header":"A"}, "b":{"x-mcp-header":"not a name"}}}}]}`))
	for argument, want := range map[string]string{
		`"plain"`: "plain", `7.0`: "7", `true`: "true", `"é"`: "=?base64?w6k=?=", `" x"`: "=?base64?IHg=?=", `null`: "",
	} {
		m := Parse([]byte(`{"id":1,"method":"tools/call","params":{"name":"t","arguments":{"b":1,"a":` + argument + `}}}`))
		header := http.Header{}
		params.Set(header, m)
		if got := header.Get("Mcp-Param-A"); got != want || len(header) > 3 || params.Check(header, m) != nil {
			t.Errorf("%s gives %v", argument, header)
		}
		header.Set("Mcp-Param-A", "other")
		if params.Check(header, m) == nil {
			t.Errorf("%s agrees with another value", argument)
		}
	}
}

func TestSkipProbes(t *testing.T) {
	// A session is spelled with a letter for each request: p for a probe, c for a call.
	activityOf := func(session string) (activity Activity) {
		for _, letter := range session {
			if letter == 'p' {
				activity.Note(Discover)
			} else {
				activity.Note(CallTool)
			}
		}
		return activity
	}
	for given, want := range map[string]string{"p pc c pp": "pc c", "p pp": "p pp", "": ""} {
		if got := strings.Join(slices.Collect(SkipProbes(strings.Fields(given), activityOf)), " "); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func TestPolls(t *testing.T) {
	var polls Polls[int]
	for i, test := range []struct {
		task, status string
		repeats      int // the poll that this one replaces, counted from 1
	}{{"a", "working", 0}, {"b", "working", 0}, {"a", "working", 1}, {"a", "completed", 3}, {"a", "completed", 0}} {
		earlier, _ := polls.Add(i+1, GetTask, []byte(`{"taskId":"`+test.task+`"}`), []byte(`{"status":"`+test.status+`"}`))
		if earlier != test.repeats {
			t.Errorf("poll %d repeats %d, want %d", i+1, earlier, test.repeats)
		}
	}
}

func TestOpaqueKeys(t *testing.T) {
	for key, want := range map[string]string{
		"cursor": "true true", "nextCursor": "true false", "taskId": "true true", "inputResponses": "false true",
		"elicitationId": "false false", "name": "false false", "": "false false",
	} {
		if got := fmt.Sprint(IsHandleKey([]byte(key)), IsStateParam(key)); got != want {
			t.Errorf("%q: handle and state are %s, want %s", key, got, want)
		}
	}
}
