package subst_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/testkit"
)

func asking(questions string) []byte { return []byte(`{"inputRequests":` + questions + `}`) }

func TestRepliesGoUnderTheLiveKeys(t *testing.T) {
	tests := []struct{ name, recorded, live, wantReplies, wantQuestions string }{
		{"by content", `{"a":"A","b":"B"}`, `{"x":"B","y":"A"}`, `{"y":1,"x":2}`, `{"b":"B","a":"A"}`},
		{"keys that swap", `{"a":"A","b":"B"}`, `{"a":"B","b":"A"}`, `{"b":1,"a":2}`, `{"b":"B","a":"A"}`},
		{"equal questions keep their keys", `{"a":"Q","b":"Q"}`, `{"b":"Q","a":"Q"}`, `{"a":1,"b":2}`, `{"b":"Q","a":"Q"}`},
		{"by wording", `{"a":"A 1","b":"B 2"}`, `{"x":"B 3","y":"A 4"}`, `{"y":1,"x":2}`, `{"b":"B 3","a":"A 4"}`},
		{"by order", `{"a":"A","b":"B"}`, `{"x":"C","y":"D"}`, `{"x":1,"y":2}`, `{"a":"C","b":"D"}`},
		{"a question is gone", `{"a":"A","b":"B"}`, `{"a":"B"}`, `{"a_":1,"a":2}`, `{"b":"B"}`},
		{"a question is new", `{"a":"A"}`, `{"a":"N","x":"A"}`, `{"x":1,"b":2}`, `{"a_":"N","a":"A"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var table subst.Table
			recorded, live := asking(test.recorded), asking(test.live)
			table.AddOpaque(recorded, live)
			sent := table.Message([]byte(`{"params":{"inputResponses":{"a":1,"b":2}}}`))
			testkit.Equal(t, string(rawjson.Get(sent, "params", "inputResponses")), test.wantReplies)
			testkit.Equal(t, string(table.WithRecordedQuestions(recorded, live)), string(asking(test.wantQuestions)))
		})
	}
}

func TestTasksThatWaitTogetherKeepTheirOwnKeys(t *testing.T) {
	var table subst.Table
	table.AddOpaque([]byte(`{"taskId":"1","inputRequests":{"k":0}}`), []byte(`{"taskId":"one","inputRequests":{"x":0}}`))
	table.AddOpaque([]byte(`{"taskId":"2","inputRequests":{"k":0}}`), []byte(`{"taskId":"two","inputRequests":{"y":0}}`))
	sent := table.Message([]byte(`{"params":{"taskId":"1","inputResponses":{"k":1}}}`))
	testkit.Equal(t, string(sent), `{"params":{"taskId":"one","inputResponses":{"x":1}}}`)
}

func TestAScriptRepliesByKeyAndThenByOrder(t *testing.T) {
	params := subst.WithAskedKeys([]byte(`{"inputResponses":{"any":1,"sure":2}}`), asking(`{"sure":0,"f3a9":0}`))
	testkit.Equal(t, string(params), `{"inputResponses":{"f3a9":1,"sure":2}}`)
}
