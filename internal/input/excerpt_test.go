package input_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// beforeAndAfter splits a transcript that is marked like a diff: "- " is only in the input, "+ " only in the output.
func beforeAndAfter(diff string) (before, after string) {
	for line := range strings.Lines(diff) {
		line = strings.TrimSpace(line) + "\n"
		if removed, ok := strings.CutPrefix(line, "- "); ok {
			before += removed
		} else if added, ok := strings.CutPrefix(line, "+ "); ok {
			after += added
		} else {
			before += line
			after += line
		}
	}
	return testkit.Tape(before), testkit.Tape(after)
}

func TestExcerpt(t *testing.T) {
	tests := []struct {
		name       string
		selection  string // by default, the calls whose method is "keep"
		edit       string
		stderrFrom int
		diff       string
	}{
		{name: "the header, rules, handshake and end stay", diff: `
			{"tape":1}
			{"ignore":".result.time"}
			> {"id":0,"method":"initialize"}
			< {"id":0,"result":{}}
			> {"method":"notifications/initialized"}
			- {"from":"stderr","text":"ready"}
			- > {"id":1,"method":"drop"}
			- < {"id":1,"result":{}}
			> {"id":2,"method":"keep"}
			< {"id":2,"result":{}}
			{"exit":0}`},
		{name: "stderr from a line on", stderrFrom: 2, diff: `
			- {"from":"stderr","text":"ready"}
			{"from":"stderr","text":"panic"}`},
		{name: "a call is written when it ends", selection: "true", diff: `
			- > {"id":1,"method":"slow"}
			> {"id":2,"method":"fast"}
			< {"id":2,"result":{}}
			+ > {"id":1,"method":"slow"}
			< {"id":1,"result":{}}`},
		{name: "logs and the server's requests go with their call", diff: `
			> {"id":1,"method":"keep"}
			< {"method":"notifications/message"}
			< {"id":7,"method":"roots/list"}
			> {"id":7,"result":{}}
			< {"id":1,"result":{}}
			- > {"id":2,"method":"drop"}
			- < {"method":"notifications/message"}
			- < {"id":8,"method":"roots/list"}
			- > {"id":8,"result":{}}
			- < {"id":2,"result":{}}`},
		{name: "a server's request can be selected without its call", selection: `.from == "server"`, diff: `
			- > {"id":1,"method":"drop"}
			< {"id":7,"method":"roots/list"}
			> {"id":7,"result":{}}
			- < {"id":1,"result":{}}`},
		{name: "a server's request that outlasts its call is written once", selection: "true", diff: `
			> {"id":1,"method":"keep"}
			< {"id":7,"method":"roots/list"}
			< {"id":1,"result":{}}
			> {"id":7,"result":{}}`},
		{name: "what the server sends between calls goes with the call before", diff: `
			> {"id":1,"method":"keep"}
			< {"id":1,"result":{}}
			< {"method":"notifications/tools/list_changed"}
			< {"id":7,"method":"ping"}
			> {"id":7,"result":{}}
			- > {"id":2,"method":"drop"}
			- < {"id":2,"result":{}}
			- < {"method":"notifications/tools/list_changed"}
			- < {"id":8,"method":"ping"}
			- > {"id":8,"result":{}}`},
		{name: "a cancelled call keeps its late answer", diff: `
			> {"id":1,"method":"keep"}
			> {"method":"notifications/cancelled","params":{"requestId":1}}
			< {"id":1,"result":{}}`},
		{name: "a retry brings the call that asked for input", selection: `.status == "ok"`, diff: `
			> {"id":1,"method":"tools/call","params":{"name":"pay"}}
			< {"id":1,"result":{"resultType":"input_required","requestState":"s"}}
			> {"id":2,"method":"tools/call","params":{"name":"pay","requestState":"s"}}
			< {"id":2,"result":{}}
			- > {"id":3,"method":"tools/call","params":{"name":"pay"}}
			- < {"id":3,"result":{"resultType":"input_required","requestState":"t"}}`},
		{name: "a batch loses its dropped calls", diff: `
			- > [{"id":1,"method":"keep"},{"id":2,"method":"drop"}]
			- < [{"id":1,"result":{}},{"id":2,"result":{}}]
			+ > [{"id":1,"method":"keep"}]
			+ < [{"id":1,"result":{}}]`},
		{name: "a batch that is kept whole keeps its bytes", diff: `
			> [{"id":1,"method":"keep"}, {"id":2,"method":"keep"}]
			< [{"id":2,"result":{}}, {"id":1,"result":{}}]`},
		{name: "an edit changes only selected calls", edit: ".result.n = 2", diff: `
			> {"id":0,"method":"initialize"}
			< {"id":0,"result":{"n":1}}
			> {"id":1,"method":"keep"}
			- < {"id":1,"result":{"n":1}}
			+ < {"id":1,"result":{"n":2}}`},
		{name: "an edit answers an unanswered call", edit: ".result = {}", diff: `
			> {"id":1,"method":"keep"}
			+ < {"jsonrpc":"2.0","id":1,"result":{}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			before, after := beforeAndAfter(test.diff)
			var out strings.Builder
			excerpt := &input.Excerpt{StderrFrom: test.stderrFrom, Write: tape.NewWriter(&out).Write}
			if test.edit != "" {
				excerpt.Edit = compile(t, test.edit)
			}
			in := selecting(t, before, cmp.Or(test.selection, `.method == "keep"`))
			testkit.Must(t, in.Read(testkit.Stdin, excerpt.Handler()))
			testkit.Equal(t, out.String(), after)
		})
	}
}

func TestExcerptOf(t *testing.T) {
	var out strings.Builder
	excerpt := &input.Excerpt{Write: tape.NewWriter(&out).Write}
	isFirst := func(call *tape.Call) bool { return call.N == 1 }
	testkit.Must(t, testkit.Open(t, secondIsAnswered).Read(excerpt.Of(isFirst)))
	testkit.Equal(t, out.String(), testkit.Tape(`> {"id":1,"method":"a"}`))
}

func TestExcerptErrors(t *testing.T) {
	tests := []struct {
		name    string
		excerpt *input.Excerpt
		want    string
	}{
		{"an edit fails", &input.Excerpt{Edit: compile(t, `error("boom")`)}, "^call 2: .*boom"},
		{"a write fails", &input.Excerpt{Write: func(*tape.Line) error { return errStop }}, "^stop$"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			err := testkit.Open(t, secondIsAnswered).Read(test.excerpt.Handler())
			testkit.Matches(t, fmt.Sprint(err), test.want)
		})
	}
}

func TestLines(t *testing.T) {
	tests := []struct{ name, selection, diff string }{
		{"without a selection, all lines", "", `
			{"from":"stderr","text":"ready"}
			> {"id":1,"method":"a"}`},
		{"with one, an excerpt", `.method == "b"`, `
			- {"from":"stderr","text":"ready"}
			- > {"id":1,"method":"a"}
			> {"id":2,"method":"b"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			before, after := beforeAndAfter(test.diff)
			var out strings.Builder
			testkit.Must(t, selecting(t, before, test.selection).Lines(testkit.Stdin, tape.NewWriter(&out).Write))
			testkit.Equal(t, out.String(), after)
		})
	}
}
