package filter_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestEdit(t *testing.T) {
	const (
		request = `{"id":1,"method":"a","params":{"z":1.10, "a":"\u00e9"}}`
		result  = `{"id":1,"result":{"text":"{\"z\": 1, \"a\": 2}"}}`
		failure = `{"id":1,"error":{"code":1}}`
	)
	for _, tt := range []struct{ source, answer, wantRequest, wantAnswer string }{
		{`.`, result, request, result},
		{`select(.method == "b") | .result = 1`, result, request, result},
		{`.params.b = 2`, result, `{"id":1,"method":"a","params":{"z":1.10, "a":"\u00e9","b":2}}`, result},
		{`del(.params)`, result, `{"id":1,"method":"a"}`, result},
		{`.result.text.a = 3`, result, request, `{"id":1,"result":{"text":"{\"z\": 1, \"a\": 3}"}}`},
		{`.error = {code: 1}`, result, request, failure},
		{`.result = {}`, failure, request, `{"id":1,"result":{}}`},
		{`.result = {}`, "", request, `{"jsonrpc":"2.0","id":1,"result":{}}`},
		{`.`, "", request, ""},
	} {
		t.Run(tt.source, func(t *testing.T) {
			transcript := "> " + request
			if tt.answer != "" {
				transcript += "\n< " + tt.answer
			}
			gotRequest, gotAnswer, err := compile(t, tt.source).Edit(testkit.Calls(t, transcript)[0])
			testkit.Must(t, err)
			testkit.Equal(t, string(gotRequest), tt.wantRequest)
			testkit.Equal(t, string(gotAnswer), tt.wantAnswer)
		})
	}
}

func TestEditRefuses(t *testing.T) {
	call := search(t)
	for source, want := range map[string]string{
		`.id = 2`:     "`.id = 2` changes .id, but only .params, .result and .error can be edited",
		`.result`:     "`.result` must give the whole call; edit a part of it with = or |=",
		`error("no")`: "`error(\"no\")`: error: no",
	} {
		request, answer, err := compile(t, source).Edit(call)
		testkit.Equal(t, fmt.Sprint(err), want)
		testkit.Equal(t, string(request), string(call.Request.Msg))
		testkit.Equal(t, string(answer), string(call.Answer.Msg))
	}
}
