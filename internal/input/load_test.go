package input_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestLoad(t *testing.T) {
	tests := []struct{ name, transcript, selection, want string }{
		{name: "calls in the order they were made", transcript: secondIsAnswered, want: "a: no answer\nb: ok"},
		{name: "only selected calls", transcript: secondIsAnswered, selection: `.status == "ok"`, want: "b: ok"},
		{
			name: "times give the order",
			transcript: `
				{"time":"2026-03-01T09:30:02Z","from":"client","msg":{"id":2,"method":"b"}}
				{"time":"2026-03-01T09:30:01Z","from":"client","msg":{"id":1,"method":"a"}}`,
			want: "a: no answer\nb: no answer",
		},
		{
			name: "positions give the order if a time is missing",
			transcript: `
				{"time":"2026-03-01T09:30:02Z","from":"client","msg":{"id":2,"method":"b"}}
				> {"id":1,"method":"a"}`,
			want: "b: no answer\na: no answer",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			loaded, err := selecting(t, test.transcript, test.selection).Load(testkit.Stdin[0])
			testkit.Must(t, err)
			testkit.Equal(t, testkit.Outline(loaded.Sessions[0].Calls), test.want)
		})
	}
}

func TestLoadKeepsSessionsApart(t *testing.T) {
	loaded := testkit.Load(t, `
		{"session":"a","tape":1,"cwd":"/srv"}
		{"session":"a","ignore":".result.time"}
		{"session":"b","from":"client","msg":{"id":1,"method":"ping"}}
		{"session":"a","from":"client","msg":{"id":1,"method":"ping"}}
		{"session":"a","from":"server","msg":{"id":1,"result":{}}}`)
	var got []string
	for _, s := range loaded.Sessions {
		got = append(got, fmt.Sprintf("%s cwd=%s rules=%d parts=%d", s.ID, input.Cwd(s.Session), len(s.Rules), len(s.Parts)))
	}
	testkit.Equal(t, strings.Join(got, ", "), "a cwd=/srv rules=1 parts=2, b cwd= rules=0 parts=1")
	testkit.Equal(t, len(loaded.Lines), 5)
}

func TestWorking(t *testing.T) {
	session := func(id, method string) string {
		return fmt.Sprintf(`{"session":%q,"from":"client","msg":{"id":1,"method":%q}}`+"\n", id, method)
	}
	tests := []struct{ name, transcript, selection, want string }{
		{name: "all with calls", transcript: session("a", "ping") + session("b", "tools/list"), want: "ab"},
		{name: "a probe is skipped", transcript: session("a", "server/discover") + session("b", "tools/list"), want: "b"},
		{name: "a probe alone is kept", transcript: session("a", "server/discover"), want: "a"},
		{name: "no calls", transcript: `{"session":"a","tape":1}`},
		{name: "nothing to send", transcript: `{"session":"a","from":"server","msg":{"id":1,"result":{}}}`},
		{
			name:       "no selected calls",
			transcript: session("a", "ping") + session("b", "tools/list"),
			selection:  `.method == "ping"`,
			want:       "a",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			loaded, err := selecting(t, test.transcript, test.selection).Load(testkit.Stdin[0])
			testkit.Must(t, err)
			got := ""
			for _, s := range loaded.Working() {
				got += s.ID
			}
			testkit.Equal(t, got, test.want)
		})
	}
}

func TestIsOnlyRules(t *testing.T) {
	testkit.Equal(t, testkit.Load(t, `{"ignore":".a"}`).IsOnlyRules(), true)
	testkit.Equal(t, testkit.Load(t, `{"ignore":".a"}`+secondIsAnswered).IsOnlyRules(), false)
	testkit.Equal(t, testkit.Load(t, "").IsOnlyRules(), false)
}

func TestOmitted(t *testing.T) {
	calls := testkit.Calls(t, secondIsAnswered+`
		{"from":"server","omitted":"the payload","msg":{"id":1,"result":{}}}`)
	err := input.OmittedError("a.jsonl", input.Omitted(calls[0]))
	testkit.Equal(t, err.Error(),
		"a.jsonl:4: this recording shows timings but cannot be replayed or checked: it lacks the payload")
	testkit.Equal(t, input.Omitted(calls[1]), nil)
}
