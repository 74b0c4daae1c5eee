package compare_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// worstOf returns the worst impact between two results, or "same", and all the notes.
func worstOf(c *compare.Comparer, method, old, fresh string) (worst, notes string) {
	changes, _ := c.Answers(call(method, "", old), call(method, "", fresh))
	order := []string{"same", "wording", "additive", "breaking", ""}
	rank := 0
	for _, change := range changes {
		impact, note := compare.Judge(change)
		rank = max(rank, slices.Index(order, string(impact)))
		notes += fmt.Sprintf("%s: %s\n", impact, note)
	}
	return order[rank], notes
}

func toolWith(key, value string) string {
	if value == "" {
		return `{"tools":[{"name":"t"}]}`
	}
	return fmt.Sprintf(`{"tools":[{"name":"t",%q:%s}]}`, key, value)
}

func judgeMember(key, old, fresh string) (worst, notes string) {
	return worstOf(new(compare.Comparer), "tools/list", toolWith(key, old), toolWith(key, fresh))
}

func withProperty(schema string) string { return `{"type":"object","properties":{"p":` + schema + `}}` }

// wantImpacts checks a change of one property, in an input and in an output.
func wantImpacts(t *testing.T, old, fresh, asInput, asOutput string) {
	t.Helper()
	for key, want := range map[string]string{"inputSchema": asInput, "outputSchema": asOutput} {
		if got, notes := judgeMember(key, withProperty(old), withProperty(fresh)); got != want {
			t.Errorf("%s: from %s to %s is %s, want %s\n%s", key, old, fresh, got, want, notes)
		}
	}
}

const (
	cat = `{"type":"object","properties":{"kind":{"const":"cat"}},"required":["kind"]}`
	dog = `{"type":"object","properties":{"kind":{"const":"dog"}},"required":["kind"]}`
	eel = `{"type":"object","properties":{"kind":{"const":"eel"}},"required":["kind"]}`
)

func TestSchemasThatSayTheSame(t *testing.T) {
	for _, pair := range [][2]string{
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"type":"string"}]}`},
		{`{"type":["integer","null"],"minimum":1}`, `{"oneOf":[{"type":"integer","exclusiveMinimum":0},{"const":null}]}`},
		{`{"const":"a"}`, `{"type":"string","enum":["a"]}`},
		{`{"enum":[1,2]}`, `{"anyOf":[{"const":2.0},{"const":1}]}`},
		{`{"type":"boolean"}`, `{"enum":[true,false]}`},
		{`{"type":"string"}`, `{"allOf":[{"type":"string","minLength":0}]}`},
		{`{"type":"integer"}`, `{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}`},
		{`{"$ref":"#/properties/p/$defs/a~1b","$defs":{"a/b":` + cat + `}}`, cat},
		{`{"anyOf":[` + cat + `,` + dog + `]}`, `{"oneOf":[` + dog + `,` + cat + `]}`},
		{`{"items":[{"type":"string"}],"maxItems":1}`, `{"prefixItems":[{"type":"string"}],"items":false,"maxItems":1}`},
		{`{"type":"object"}`, `{"type":"object","additionalProperties":{},"propertyNames":{"type":"string"},"required":[]}`},
		{`{"additionalProperties":false}`, `{"additionalProperties":{"not":{}}}`},
		{`{"not":{"const":1},"x-a":1}`, `{"not":{"enum":[1]},"x-a":1}`},
		{`{}`, `{"default":null,"title":"P","examples":[1],"deprecated":true}`},
	} {
		wantImpacts(t, pair[0], pair[1], "wording", "wording")
		wantImpacts(t, pair[1], pair[0], "wording", "wording")
	}
	wantImpacts(t, `{"anyOf":[`+cat+`,`+dog+`]}`, `{"anyOf":[`+dog+`,`+cat+`]}`, "same", "same")
}

func TestInputsMayWidenAndOutputsMayNarrow(t *testing.T) {
	for _, test := range []struct{ narrow, wide string }{
		{`{"type":"integer"}`, `{"type":"number"}`},
		{`{"type":"string"}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`},
		{`{"const":"a"}`, `{"enum":["a","b"]}`},
		{`{"enum":["ab"]}`, `{"type":"string","maxLength":2,"pattern":"^a"}`},
		{`{"exclusiveMaximum":5}`, `{"maximum":5}`},
		{`{"maximum":9007199254740992}`, `{"maximum":9007199254740993}`},
		{`{"multipleOf":0.2}`, `{"multipleOf":0.1}`},
		{`{"pattern":"^a"}`, `{}`},
		{`{"format":"date"}`, `{}`},
		{`{"uniqueItems":true}`, `{"uniqueItems":false}`},
		{`{"items":{"type":"string"}}`, `{}`},
		{`{"required":["a"]}`, `{}`},
		{`{"additionalProperties":false}`, `{}`},
		{`{"additionalProperties":{"type":"integer"}}`, `{"additionalProperties":{"type":"number"}}`},
		{`{"oneOf":[` + cat + `,` + dog + `]}`, `{"oneOf":[` + eel + `,` + cat + `,` + dog + `]}`},
		{cat, `{"type":"object"}`},
		{`{"dependentRequired":{"a":["b"]}}`, `{}`},
	} {
		wantImpacts(t, test.narrow, test.wide, "additive", "breaking")
		wantImpacts(t, test.wide, test.narrow, "breaking", "additive")
	}
}

func TestPropertiesThatComeAndGo(t *testing.T) {
	for _, name := range []string{"b", "description", "title", "required", "anyOf"} {
		object := func(members, rest string) string { return `{"properties":{"a":{}` + members + `}` + rest + `}` }
		text, number := `,"`+name+`":{"type":"string"}`, `,"`+name+`":{"type":"number"}`
		const closed, numbers = `,"additionalProperties":false`, `,"additionalProperties":{"type":"number"}`
		wantImpacts(t, object("", ""), object(text, ""), "additive", "additive")
		wantImpacts(t, object("", closed), object(text, closed), "additive", "breaking")
		wantImpacts(t, object("", numbers), object(text, numbers), "breaking", "breaking")
		wantImpacts(t, object(text, ""), object("", ""), "breaking", "breaking")
		wantImpacts(t, object(text, ""), object(number, ""), "breaking", "breaking")
	}
}

func TestNotesSayWhy(t *testing.T) {
	tree := func(name, leaf string) string {
		const schema = `{"properties":{"root":{"$ref":"#/$defs/%[1]s"}},` +
			`"$defs":{"%[1]s":{"properties":{"leaf":%[2]s,"kids":{"items":{"$ref":"#/$defs/%[1]s"}}}}}}`
		return fmt.Sprintf(schema, name, leaf)
	}
	choice := func(name string) string {
		return `{"properties":{"p":{"$ref":"#/$defs/` + name + `"}},"$defs":{"a":{"maximum":2},"b":{"maximum":1}}}`
	}
	unions := strings.Repeat(`{"anyOf":[{"minimum":1},{"maximum":2}]},`, 30)
	for _, test := range []struct{ old, fresh, worst, note string }{
		{tree("Node", `{}`), tree("Tree", `{}`), "wording", `parameter root is written in another way`},
		{tree("Node", `{}`), tree("Tree", `{"maxLength":3}`), "breaking", `the maxLength of parameter root\.leaf was narrowed`},
		{choice("a"), choice("b"), "breaking", `the maximum of parameter p was narrowed`},
		{withProperty(`{"default":1}`), withProperty(`{"default":2}`), "breaking", `the default of parameter p changed`},
		{withProperty(`{"x-50%":1}`), withProperty(`{}`), "breaking", `the x-50% of parameter p changed, and mcptape cannot tell`},
		{withProperty(`{"not":{"const":1}}`), withProperty(`{"not":{"enum":[1,2]}}`), "breaking", `the not of .* cannot tell`},
		{
			withProperty(`{"oneOf":[{"type":"integer"}]}`), withProperty(`{"oneOf":[{"type":"integer"},{"type":"number"}]}`),
			"breaking", `may match more than one branch`,
		},
		{`{"$ref":"#a","$defs":{"a":{"$anchor":"a"}}}`, `{"$ref":"#a","$defs":{"a":false}}`, "breaking", `cannot follow its \$ref`},
		{`{}`, `{"$ref":"#"}`, "breaking", `leads back to itself`},
		{`{}`, `{"allOf":[` + unions + `{}]}`, "breaking", `too complex`},
		{`{}`, `{"type":"object"}`, "wording", `the input is written in another way`},
	} {
		worst, notes := judgeMember("inputSchema", test.old, test.fresh)
		testkit.Equal(t, worst, test.worst)
		testkit.Matches(t, notes, test.note)
	}
}

func TestAnIgnoredChangeIsNotBlamedOnAnother(t *testing.T) {
	old := toolWith("inputSchema", withProperty(`{"type":"integer","maximum":9,"default":"[redacted:key]"}`))
	fresh := toolWith("inputSchema", withProperty(`{"type":"number","maximum":1,"default":"abc"}`))
	worst, _ := worstOf(under(t, tape.Rule{Ignore: "maximum"}), "tools/list", old, fresh)
	testkit.Equal(t, worst, "additive")
}

func TestOtherMembersOfATool(t *testing.T) {
	for _, test := range []struct{ key, old, fresh, want string }{
		{"annotations", ``, `{"readOnlyHint":true}`, "wording"},
		{"annotations", ``, `{"readOnlyHint":false,"destructiveHint":true}`, "wording"},
		{"annotations", `{"readOnlyHint":true,"destructiveHint":false}`, `{"readOnlyHint":true}`, "wording"},
		{"annotations", `{"readOnlyHint":true}`, `{"readOnlyHint":false}`, "breaking"},
		{"annotations", `{"readOnlyHint":true}`, ``, "breaking"},
		{"annotations", `{"destructiveHint":false}`, `{}`, "breaking"},
		{"icons", ``, `[{"src":"a.png"}]`, "wording"},
		{"execution", ``, `{"taskSupport":"forbidden"}`, "wording"},
		{"execution", ``, `{"taskSupport":"optional"}`, "additive"},
		{"execution", `{"taskSupport":"optional"}`, `{"taskSupport":"required"}`, "breaking"},
		{"outputSchema", `{}`, ``, "breaking"},
		{"_meta", ``, `{"a":1}`, "additive"},
		{"_meta", `{"a":1}`, `{"a":2}`, "breaking"},
	} {
		if got, notes := judgeMember(test.key, test.old, test.fresh); got != test.want {
			t.Errorf("%v: got %s", test, notes)
		}
	}
}

func TestWhatAServerSaysOfItself(t *testing.T) {
	for _, test := range []struct{ method, old, fresh, want string }{
		{"initialize", `{}`, `{"instructions":"Search first."}`, "wording"},
		{"server/discover", `{"instructions":"a"}`, `{"instructions":"b"}`, "wording"},
		{"initialize", `{"serverInfo":{"title":"a"}}`, `{"serverInfo":{"title":"b"}}`, "wording"},
		{"initialize", `{"capabilities":{}}`, `{"capabilities":{"prompts":{}}}`, "additive"},
		{"initialize", `{"capabilities":{"prompts":{}}}`, `{"capabilities":{}}`, ""},
		{"tools/call", `{"instructions":"a"}`, `{"instructions":"b"}`, ""},
		{"tools/call", `{"tools":[]}`, `{"tools":[{"name":"a"}]}`, ""},
	} {
		got, _ := worstOf(new(compare.Comparer), test.method, test.old, test.fresh)
		testkit.Equal(t, got, test.want)
	}
}

func drawSchema(t *rapid.T, depth int) string {
	leaves := []string{
		`{}`, `false`, `{"type":"integer"}`, `{"type":["number","null"]}`, `{"type":"string"}`, `{"minimum":1}`,
		`{"exclusiveMaximum":2}`, `{"enum":[1,"a",null]}`, `{"const":1}`, `{"maxLength":1}`, `{"type":"boolean"}`,
	}
	shapes := []string{
		`{"anyOf":[%s,%s]}`, `{"oneOf":[%s,%s]}`, `{"allOf":[%s,%s]}`, `{"prefixItems":[%s],"items":%s}`, `{"not":%s,"anyOf":[%s]}`,
		`{"properties":{"a":%s},"additionalProperties":%s}`, `{"properties":{"a":%s},"required":["a"],"allOf":[%s]}`,
	}
	if depth == 0 || rapid.Bool().Draw(t, "leaf") {
		return rapid.SampledFrom(leaves).Draw(t, "schema")
	}
	return fmt.Sprintf(rapid.SampledFrom(shapes).Draw(t, "shape"), drawSchema(t, depth-1), drawSchema(t, depth-1))
}

func accepts(t *rapid.T, schema, value string) bool {
	var parsed jsonschema.Schema
	var decoded any
	_ = json.Unmarshal([]byte(schema), &parsed)
	_ = json.Unmarshal([]byte(value), &decoded)
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(decoded) == nil
}

func TestAChangeThatAValidatorCanSeeIsBreaking(t *testing.T) {
	values := strings.Fields(`null true 0 1 1.5 2 "a" "bb" [] [1] ["a",2] {} {"a":1} {"a":"bb"} {"a":1,"b":null}`)
	rapid.Check(t, func(t *rapid.T) {
		narrow, wide := drawSchema(t, 2), drawSchema(t, 2)
		asInput, _ := judgeMember("inputSchema", withProperty(narrow), withProperty(wide))
		asOutput, _ := judgeMember("outputSchema", withProperty(wide), withProperty(narrow))
		if asInput == "breaking" && asOutput == "breaking" {
			return
		}
		for _, value := range values {
			if accepts(t, narrow, value) && !accepts(t, wide, value) {
				t.Fatalf("%s accepts %s and %s does not, but the impacts are %s and %s", narrow, value, wide, asInput, asOutput)
			}
		}
	})
}
