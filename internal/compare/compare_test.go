package compare_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func call(method, params, result string) *tape.Call {
	c := &tape.Call{N: 1, Session: &tape.Session{}, From: tape.Client, Method: method, Label: method, Status: tape.OK}
	if params != "" {
		c.Params = []byte(params)
	}
	if result != "" {
		c.Result = []byte(result)
	}
	return c
}

func under(t *testing.T, rule tape.Rule) *compare.Comparer {
	rules, err := new(compare.Comparer).Rules.With(rule)
	testkit.Must(t, err)
	return &compare.Comparer{Rules: rules}
}

func paths(changes []compare.Change) string {
	var list []string
	for _, change := range changes {
		list = append(list, change.Path.String())
	}
	return strings.Join(list, " ")
}

// judge returns what the hash and the diff each say on whether two requests are equal.
func judge(c *compare.Comparer, a, b string) (sameHash, noChanges bool) {
	requestA, _ := c.Request(call("m", a, ""))
	requestB, _ := c.Request(call("m", b, ""))
	changes, _ := c.Requests(call("m", a, ""), call("m", b, ""))
	return requestA.Hash() == requestB.Hash(), len(changes) == 0
}

func TestEqualRequests(t *testing.T) {
	tests := []struct {
		name, ignore, a, b string
		equal              bool
	}{
		{"key order and spelling", "", `{"a":1.0,"b":"\u00e9"}`, `{"b":"é", "a":1}`, true},
		{"_meta", "", `{"_meta":{"progressToken":1}}`, ``, true},
		{"null params", "", `null`, `{}`, true},
		{"empty arguments", "", `{"arguments":{ }}`, `{}`, true},
		{"JSON text", "", `{"q":"{\"a\":1,\"b\":2}"}`, `{"q":"{ \"b\": 2, \"a\": 1 }"}`, true},
		{"a schema's set", "", `{"requestedSchema":{"required":["a","b"]}}`, `{"requestedSchema":{"required":["b","a"]}}`, true},
		{"a cursor", "", `{"cursor":"a"}`, `{"cursor":"b"}`, true},
		{"an ignored key", "at", `{"x":{"at":1}}`, `{"x":{}}`, true},
		{"an ignored key in JSON text", "at", `{"x":"{\"at\":1}"}`, `{"x":"{\"at\":2}"}`, true},
		{"an ignored element", `.params.l[] | select(. == 0)`, `{"l":[0,1]}`, `{"l":[1,0]}`, true},

		{"duplicate keys", "", `{"q":"{\"a\":1,\"a\":2}"}`, `{"q":"{\"a\":2,\"a\":1}"}`, false},
		{"a big number", "", `{"a":9007199254740993}`, `{"a":9007199254740992}`, false},
		{"a list's order", "", `{"required":["a","b"]}`, `{"required":["b","a"]}`, false},
		{"an empty list", "at", `{"a":[]}`, `{}`, false},
		{"text and its value", "at", `{"q":"{\"a\":1}"}`, `{"q":{"a":1}}`, false},
		{"a cursor and none", "", `{"cursor":"a"}`, `{}`, false},
		{"a _meta further down", "", `{"arguments":{"_meta":1}}`, `{"arguments":{"_meta":2}}`, false},
	}
	for _, test := range tests {
		sameHash, noChanges := judge(under(t, tape.Rule{Ignore: test.ignore}), test.a, test.b)
		if sameHash != test.equal || noChanges != test.equal {
			t.Errorf("%s: same hash %v, no changes %v; want %v", test.name, sameHash, noChanges, test.equal)
		}
	}
}

func TestTheHashAndTheDiffAgree(t *testing.T) {
	values := []string{
		`1`, `1.0`, `"1"`, `null`, `{}`, `[]`, `[1,2]`, `[2,1]`, `"[1,2]"`, `"[1, 2]"`, `{"at":1}`, `"{\"at\":2}"`, `"{}"`,
		`{"enum":[1,2]}`, `{"enum":[2,1]}`, `{"a":1,"a":2}`, `{"a":2,"a":1}`, `{"a":1}`,
	}
	keys := []string{"arguments", "_meta", "at", "cursor", "requestedSchema"}
	comparers := []*compare.Comparer{{}, under(t, tape.Rule{Ignore: "at"}), under(t, tape.Rule{Ignore: ".params.arguments"})}
	rapid.Check(t, func(t *rapid.T) {
		params := rapid.SampledFrom([]string{`{"%s":%s}`, `{"arguments":{"%s":%s}}`, `{"l":[{"%s":%s}]}`}).Draw(t, "params")
		key := rapid.SampledFrom(keys).Draw(t, "key")
		comparer := rapid.SampledFrom(comparers).Draw(t, "rules")
		a := fmt.Sprintf(params, key, rapid.SampledFrom(values).Draw(t, "value"))
		for _, other := range values {
			b := fmt.Sprintf(params, key, other)
			if sameHash, noChanges := judge(comparer, a, b); sameHash != noChanges {
				t.Fatalf("%s and %s: same hash %v, no changes %v", a, b, sameHash, noChanges)
			}
		}
	})
}

func TestOpaqueValuesCountWithoutAComparer(t *testing.T) {
	a, b := `{"cursor":"a"}`, `{"cursor":"b"}`
	testkit.Equal(t, compare.NewRequest([]byte(a)).Hash() == compare.NewRequest([]byte(b)).Hash(), false)
	testkit.Equal(t, paths(compare.OpaqueChanges(call("m", a, ""), call("m", b, ""))), ".params.cursor")
}

func TestChangedAnswers(t *testing.T) {
	tests := []struct{ name, method, old, fresh, want string }{
		{"a value", "m", `{"a":{"b c":1}}`, `{"a":{"b c":2}}`, `.result.a["b c"]`},
		{"inside JSON text", "m", `{"t":"{\"n\":1}"}`, `{"t":"{\"n\":2}"}`, `.result.t.n`},
		{"one new element", "m", `{"l":[1,2,3]}`, `{"l":[1,9,2,3]}`, `.result.l[1]`},
		{
			"tools by name", "tools/list", `{"tools":[{"name":"a"},{"name":"b"}]}`, `{"tools":[{"name":"c"},{"name":"a"}]}`,
			`(.result.tools[] | select(.name == "b")) (.result.tools[] | select(.name == "c"))`,
		},
		{"the server's version", "initialize", `{"serverInfo":{"version":"1"}}`, `{"serverInfo":{"version":"2"}}`, ``},
		{"tracing", "m", `{"_meta":{"traceparent":"1"}}`, `{}`, ``},
		{"the server's own _meta", "m", `{"_meta":{"cost":1}}`, `{"_meta":{"cost":2}}`, `.result._meta.cost`},
		{"a task", "tasks/list", `{"tasks":[{"taskId":"a","createdAt":"1"}]}`, `{"tasks":[{"taskId":"b","createdAt":"2"}]}`, ``},
		{"a taskId that is no task", "m", `{"taskId":"a"}`, `{"taskId":"b"}`, `.result.taskId`},
		{"a placeholder", "m", `{"t":"key [redacted:k] ok"}`, `{"t":"key abc ok"}`, ``},
		{"beside a placeholder", "m", `{"t":"key [redacted:k] ok"}`, `{"t":"key abc bad"}`, `.result.t`},
		{"a text that was cut", "m", `{"t":"ab…[2 more chars]"}`, `{"t":"abcd"}`, ``},
	}
	for _, test := range tests {
		changes, err := new(compare.Comparer).Answers(call(test.method, "", test.old), call(test.method, "", test.fresh))
		if got := paths(changes); got != test.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestRecordedPathsAndIDsStandForLiveOnes(t *testing.T) {
	rules := []*tape.Line{{Rule: &tape.Rule{Carry: ".result.id"}}}
	settings := compare.Settings{Replace: [][2]string{{"old.example", "new.example"}}, Command: []string{"server", "/old/kept"}}
	comparer, err := settings.For(&tape.Session{Header: &tape.Header{Cwd: "/old"}}, rules, "tape", "/new")
	testkit.Must(t, err)
	testkit.Must(t, comparer.Carry(call("m", "", `{"id":"first-id"}`), call("m", "", `{"id":"second-id"}`)))

	for _, test := range []struct{ old, fresh, want string }{
		{"/old/a at old.example for first-id", "/new/a at new.example for second-id", ""},
		{"/old/kept/a", "/old/kept/a", ""},
		{"/old/a", "/old/a", ""},
		{"first-id", "first-id", ".result.t"},
	} {
		changes, err := comparer.Answers(call("m", "", `{"t":"`+test.old+`"}`), call("m", "", `{"t":"`+test.fresh+`"}`))
		testkit.Must(t, err)
		testkit.Equal(t, paths(changes), test.want)
	}
}

func TestContracts(t *testing.T) {
	property := func(schema, keywords string) string {
		return `,"` + schema + `":{"properties":{"p":{` + keywords + `}}}`
	}
	input := func(keywords string) string { return property("inputSchema", keywords) }
	output := func(keywords string) string { return property("outputSchema", keywords) }
	for _, test := range []struct{ old, fresh, want string }{
		{`,"description":"a"`, `,"description":"b"`, "wording: tool t: its description changed"},
		{`,"inputSchema":{"properties":{}}`, input(``), "additive: tool t: parameter p is new"},
		{input(``), `,"inputSchema":{"properties":{}}`, "breaking: tool t: parameter p is gone"},
		{`,"inputSchema":{}`, `,"inputSchema":{"required":["p"]}`, `breaking: tool t: the input now requires ["p"]`},
		{input(`"type":"integer"`), input(`"type":"number"`), "additive: tool t: the type of parameter p was widened"},
		{input(`"maximum":5`), input(`"maximum":3`), "breaking: tool t: the maximum of parameter p was narrowed"},
		{output(`"enum":[1]`), output(`"enum":[1,2]`), "breaking: tool t: the enum of output field p was widened"},
		{``, output(``), "additive: tool t: it has an output schema now"},
	} {
		list := func(members string) *tape.Call { return call("tools/list", "", `{"tools":[{"name":"t"`+members+`}]}`) }
		changes, err := new(compare.Comparer).Answers(list(test.old), list(test.fresh))
		testkit.Must(t, err)
		impact, what := compare.Judge(changes[0])
		testkit.Equal(t, fmt.Sprintf("%s: %s", impact, what), test.want)
		testkit.Equal(t, compare.Settings{Allow: []compare.Impact{compare.Additive}}.Allows(changes), impact == compare.Additive)
	}
}

func TestLineDiffs(t *testing.T) {
	for _, test := range []struct{ old, fresh, hunks, printed string }{
		{"a b c d", "a B c d", "[{1 [b] [B]}]", "  a|- b|+ B|  c"},
		{"a b c d e f", "a b c d f g", "[{4 [e] []} {6 [] [g]}]", "  @ line 4|  d|- e|  f|+ g"},
		{"a b c d e", "x y b c d E", "[{0 [a] [x y]} {4 [e] [E]}]", "- a|+ x|+ y|  b|  @ line 4|  d|- e|+ E"},
	} {
		old, fresh := strings.Fields(test.old), strings.Fields(test.fresh)
		testkit.Equal(t, fmt.Sprint(compare.DiffLines(old, fresh)), test.hunks)
		detail := compare.Detail{Old: rawjson.Quote(strings.Join(old, "\n")), New: rawjson.Quote(strings.Join(fresh, "\n"))}
		testkit.Equal(t, strings.Join(detail.Lines(), "|"), test.printed)
	}
}

func TestAlignKeepsEveryItemInOrder(t *testing.T) {
	items := rapid.SliceOf(rapid.IntRange(0, 4))
	rapid.Check(t, func(t *rapid.T) {
		a, b := items.Draw(t, "a"), items.Draw(t, "b")
		var gotA, gotB []int
		pairs, _ := compare.Align(a, b)
		for _, pair := range pairs {
			if pair.IsMatch() && a[pair.A] != b[pair.B] {
				t.Fatalf("%v pairs unequal items", pair)
			}
			if pair.A != compare.None {
				gotA = append(gotA, a[pair.A])
			}
			if pair.B != compare.None {
				gotB = append(gotB, b[pair.B])
			}
		}
		if fmt.Sprint(gotA, gotB) != fmt.Sprint(a, b) {
			t.Fatalf("got %v and %v", gotA, gotB)
		}
	})
}

func TestIgnoredArgumentsEqualNone(t *testing.T) {
	none := call("tools/call", `{"name":"t"}`, "")
	for _, ignore := range []string{"at", ".params.arguments.at"} {
		comparer := under(t, tape.Rule{Ignore: ignore})
		for arguments, want := range map[string]string{`{}`: "", `{"at":1}`: "", `{"at":1,"n":1}`: ".params.arguments.n"} {
			other := call("tools/call", `{"name":"t","arguments":`+arguments+`}`, "")
			changes, err := comparer.Requests(none, other)
			testkit.Must(t, err)
			testkit.Equal(t, paths(changes), want)
			request, err := comparer.Request(other)
			testkit.Must(t, err)
			testkit.Equal(t, request.Hash() == compare.NewRequest(none.Params).Hash(), want == "")
		}
	}
}
