package filter_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// search is a call whose result has a list, and JSON inside a string.
func search(t *testing.T) *tape.Call {
	return testkit.Calls(t, `
		{"time":"2026-03-01T09:30:00Z","session":"a","from":"client",`+
		`"msg":{"id":7,"method":"tools/call","params":{"name":"search"}}}
		{"time":"2026-03-01T09:30:00.0025Z","session":"a","from":"server",`+
		`"msg":{"id":7,"result":{"big":9007199254740993,"items":[2,1],"text":"{\"ids\":[4,5]}"}}}`)[0]
}

func compile(t *testing.T, source string) *filter.Expr {
	t.Helper()
	expr, err := filter.Compile(source)
	testkit.Must(t, err)
	return expr
}

func TestValues(t *testing.T) {
	call := search(t)
	for _, tt := range []struct{ source, want string }{
		{`.n, .session, .from, .id, .status`, `[1,"a","client",7,"ok"]`},
		{`.method, .name, .label`, `["tools/call","search","tools/call search"]`},
		{`.time, .latency_ms`, `["2026-03-01T09:30:00.000000Z",2.5]`},
		{`has("error")`, `[false]`},
		{`.result.big`, `[9007199254740993]`},
		{`.result.text | type`, `["string"]`},
		{`.result.text.ids[0]`, `[4]`},
		{`empty`, `[]`},
		{`"ab" * 2, .id * 3`, `["abab",21]`},
		{`[] | setpath([1]; 5)`, `[[null,5]]`},
		// The guarded operations work as they do in jq.
		{`def twice: . * 2; def half: . / 2; .id | twice | half`, `[7]`},
		{`def two: 2; two * two`, `[4]`},
		{`{a: [2, 3], n: 5} | .a[] *= .n | .a[0] /= (2, 5) | .a`, `[[5,15],[2,15]]`},
		{`{a: {b: 1}} | .a *= {c: 2}`, `[{"a":{"b":1,"c":2}}]`},
		{`"a,b" | . / ",", split(","), (split(",") | join("-")), explode[0]`, `[["a","b"],["a","b"],"a-b",97]`},
		{`[[1], [2]] | add, add(.[][]), flatten, transpose`, `[[1,2],3,[1,2],[[1,2]]]`},
		{`[1] | tojson, tostring, @text`, `["[1]","[1]","[1]"]`},
		{`{a: [1], b: 2} | pick(.a[0]), fromstream(tostream).b, @json "b=\(.a)"`, `[{"a":[1]},2,"b=[1]"]`},
		{`INDEX(1, 2; . + 1)`, `[{"2":1,"3":2}]`},
		{`.time | fromdate, fromdateiso8601, (fromdate | todate)`, `[1772357400,1772357400,"2026-03-01T09:30:00Z"]`},
		{`"1970-01-01T00:00:01.250000Z", "1970-01-01T01:00:02+0100" | fromdate`, `[1.25,2]`},
		{`try ("noon" | fromdate) catch "refused"`, `["refused"]`},
		// Only the fields that an expression mentions are decoded, wherever it mentions them.
		{`.result.items[.n]`, `[1]`},
		{`.result.items[.n:.id]`, `[[1]]`},
		{`"\(.name) #\(.id)"`, `["search #7"]`},
		{`[(.error // .params).name]`, `[["search"]]`},
		{`.id as $id | .n + $id`, `[8]`},
		{`def f: .name; f`, `["search"]`},
		{`.["name"]`, `["search"]`},
	} {
		t.Run(tt.source, func(t *testing.T) {
			values, err := compile(t, tt.source).Values(call)
			testkit.Must(t, err)
			testkit.Equal(t, string(rawjson.Encode(values)), tt.want)
		})
	}
}

func TestAnExpressionSeesWhatMarshalJSONWrites(t *testing.T) {
	answerAlone := testkit.Calls(t, `< {"id":1,"error":{"code":1}}`)[0]
	for _, call := range []*tape.Call{search(t), answerAlone} {
		values, err := compile(t, `.`).Values(call)
		testkit.Must(t, err)
		encoded, err := call.MarshalJSON()
		testkit.Must(t, err)
		testkit.Equal(t, string(rawjson.Encode(values[0])), string(rawjson.Encode(rawjson.Decode(encoded))))
	}
}

func TestMatch(t *testing.T) {
	call := search(t)
	for source, want := range map[string]bool{
		`.name == "search"`: true,
		`.latency_ms > 3`:   false,
		`.error`:            false,
		`empty`:             false,
		`false, 0`:          true,
	} {
		t.Run(source, func(t *testing.T) {
			expr := compile(t, source)
			got, err := expr.Match(call)
			testkit.Must(t, err)
			testkit.Equal(t, got, want)

			got, err = expr.MatchJSON([]byte(`{"name":"search","latency_ms":2.5}`))
			testkit.Must(t, err)
			testkit.Equal(t, got, want)
		})
	}
}

func TestErrorsQuoteTheExpression(t *testing.T) {
	for _, source := range []string{`.name ==`, `nosuchfunction`} {
		_, err := filter.Compile(source)
		testkit.Matches(t, fmt.Sprint(err), "^bad expression `"+source+"`: ")
	}
	_, err := compile(t, `error("no")`).Values(search(t))
	testkit.Equal(t, fmt.Sprint(err), "`error(\"no\")`: error: no")
}

func TestPaths(t *testing.T) {
	call := search(t)
	for _, tt := range []struct{ source, want string }{
		{`.params.missing`, `[[params missing]]`},
		{`.result.items[]`, `[[result items 0] [result items 1]]`},
		{`.result.items[-1]`, `[[result items 1]]`},
		{`.result.text.ids[-2]`, `[[result text ids 0]]`},
		{`select(.name == "other") | .result`, `[]`},
		{`.name.first`, `[]`}, // a call of another shape is not an error
	} {
		t.Run(tt.source, func(t *testing.T) {
			expr, err := filter.CompilePath(tt.source)
			testkit.Must(t, err)
			paths, err := expr.Paths(call)
			testkit.Must(t, err)
			testkit.Equal(t, fmt.Sprint(paths), tt.want)
			testkit.Equal(t, expr.String(), tt.source)
		})
	}
}

func TestAnExpressionSeesNoEnvironmentOrFiles(t *testing.T) {
	t.Setenv("SHOP_REGION", "north")
	values, err := compile(t, `$ENV, env`).Values(search(t))
	testkit.Must(t, err)
	testkit.Equal(t, string(rawjson.Encode(values)), `[{},{}]`)

	for _, source := range []string{`input`, `include "mine"; .`} {
		_, err := filter.Compile(source)
		testkit.Matches(t, fmt.Sprint(err), "^bad expression")
	}
}

func TestLimits(t *testing.T) {
	// Each of these takes a megabyte or so in memory, and far more once it is written out.
	const (
		sharedArray  = `reduce range(40) as $i ("x" * 1000000; [., .])`
		sharedObject = `reduce range(40) as $i ("x" * 1000000; {a: ., b: .})`
		sharedString = `("x" * 1000000) as $text | [range(10000) | $text]`
	)
	for name, source := range map[string]string{
		"a repeated string":              `"x" * 1e10`,
		"a repeated string, count first": `1e10 * "x"`,
		"a string repeated in place":     `{a: "x"} | .a *= 1e10`,
		"a count that takes a string":    `{a: 1e10} | .a *= "x"`,
		"a merge":                        sharedObject + ` | . * . | length`,
		"a far index in pick":            `[] | pick(.[100000000]) | length`,
		"a far index in fromstream":      `fromstream([[100000000], 1], [[100000000]]) | length`,
		"many large indexes":             `null | setpath([range(1000) | 1000000]; 1) | length`,
		"a long separator":               `[range(10000)] | join("x" * 1000000) | length`,
		"join":                           sharedString + ` | join("") | length`,
		"add":                            sharedString + ` | add | length`,
		"add with an argument":           `("x" * 1000000) as $text | add(range(10000) | $text) | length`,
		"tojson":                         sharedArray + ` | tojson | length`,
		"tostring":                       sharedArray + ` | tostring | length`,
		"a format":                       sharedString + ` | @csv | length`,
		"interpolation":                  sharedArray + ` | "\(.)" | length`,
		"INDEX":                          sharedArray + ` | INDEX(.) | length`,
		"flatten":                        sharedArray + ` | flatten | length`,
		"transpose":                      `[[range(10000)], (range(10000) | [])] | transpose | length`,
		"explode":                        `"x" * 3e7 | explode | length`,
		"split":                          `"x" * 3e7 | split("") | length`,
		"a divided string":               `"x" * 3e7 | . /= "" | length`,
		"an error's message":             sharedArray + ` | error`,
		"a far index":                    `[] | .[100000000] = 1`,
		"a far index in setpath":         `[] | setpath([100000000]; 1)`,
		"an array that shares memory":    `reduce range(40) as $i ("x" * 1000; [., .])`,
		"an object that shares memory":   `reduce range(40) as $i ("x" * 1000; {a: ., b: .})`,
		"a deep value":                   `reduce range(3000) as $i (0; [.])`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := compile(t, source).Values(search(t))
			testkit.Equal(t, errors.Is(err, filter.ErrLimit), true)
			testkit.Matches(t, fmt.Sprint(err), "the expression was stopped: it builds too large a value$")
		})
	}
}
