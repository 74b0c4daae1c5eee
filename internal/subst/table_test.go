package subst

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestAShortIDStaysWithItsKind(t *testing.T) {
	var table Table
	table.AddMinted("1", "41", "id", "tools/call create_user")
	given := `{"id":1,"user_id":1,"userIds":[1],"project_id":1,"limit":1,"text":"user #1 has 1 row; org_id: 1"}`
	want := `{"id":41,"user_id":41,"userIds":[41],"project_id":1,"limit":1,"text":"user #41 has 1 row; org_id: 1"}`
	if got := string(table.JSON([]byte(given))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestADirectoryIsReplacedWhole(t *testing.T) {
	var table Table
	table.AddDir("/srv/my app", "/ci/app")
	table.AddDir("/", "/ci")
	got := table.Text("/srv/my app/a /srv/my app-old file:///srv/my%20app/a in /srv/my app.")
	if got != "/ci/app/a /srv/my app-old file:///ci/app/a in /ci/app." {
		t.Errorf("got %s", got)
	}
}

func TestMessagesInBothDirections(t *testing.T) {
	var table Table
	table.AddMinted("old-id", "new-id", "id", "tools/call create")
	table.AddOpaque([]byte(`{"nextCursor":"old"}`), []byte(`{"nextCursor":"new"}`))
	table.AddOpaque([]byte(`{"task":{"taskId":1}}`), []byte(`{"task":{"taskId":"t"}}`))
	for _, test := range []struct {
		table       Table
		given, want string
	}{
		{table, `{"id":"old-id","params":{"q":"[\"old-id\"]"}}`, `{"id":"old-id","params":{"q":"[\"new-id\"]"}}`},
		{table, `{"params":{"cursor":"old","requestState":"old"}}`, `{"params":{"cursor":"new","requestState":"old"}}`},
		{
			table,
			`{"params":{"_meta":{"io.modelcontextprotocol/related-task":{"taskId":1}}}}`,
			`{"params":{"_meta":{"io.modelcontextprotocol/related-task":{"taskId":"t"}}}}`,
		},
		{table, `{"result":{"taskId":1}}`, `{"result":{"taskId":1}}`}, // a client's own task
		{table.Inverse(), `{"result":{"nextCursor":"new","new-id":1}}`, `{"result":{"nextCursor":"new","old-id":1}}`},
	} {
		if got := string(test.table.Message([]byte(test.given))); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestKeepOpaque(t *testing.T) {
	for _, test := range []struct{ recorded, live, want string }{
		{`{"nextCursor":"old"}`, `{"nextCursor":"new","n":2}`, `{"nextCursor":"old","n":2}`},
		{`{"task":{"taskId":1}}`, `{"task":{"taskId":"t"}}`, `{"task":{"taskId":1}}`},
		{`{}`, `{"nextCursor":null}`, `{"nextCursor":null}`},
		{`{"nextCursor":"old"}`, `{}`, `{}`},
		{`{"nextCursor":"old"}`, `{"nextCursor":null}`, `{"nextCursor":null}`},
		{`{"nextCursor":null}`, `{"nextCursor":"new"}`, `{"nextCursor":"new"}`},
	} {
		answer := func(result string) string { return `{"result":` + result + `}` }
		if got := string(KeepOpaque([]byte(answer(test.recorded)), []byte(answer(test.live)))); got != answer(test.want) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestANullIsNoCursor(t *testing.T) {
	var table Table
	table.AddOpaque([]byte(`{"nextCursor":"old"}`), []byte(`{"nextCursor":null}`))
	table.AddOpaque([]byte(`{"nextCursor":null}`), []byte(`{"nextCursor":"new"}`))
	for _, request := range []string{`{"params":{"cursor":"old"}}`, `{"params":{"cursor":null}}`} {
		if got := string(table.Message([]byte(request))); got != request {
			t.Errorf("%s became %s", request, got)
		}
	}
}

func TestCopiesOfATableGoTheirOwnWays(t *testing.T) {
	var first Table
	first.AddText("abc", "1")
	second := first
	first.AddText("abd", "2")
	second.AddText("ab", "3")
	second.AddText("abc", "4")
	got := []string{first.Text("abc abd ab"), second.Text("abc abd ab"), second.Inverse().Text("1 2 3 4")}
	if want := "1 2 ab|4 3d 3|1 2 ab abc"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestTheLongestValueIsReplacedFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var table Table
		news := map[string]string{}
		for i, old := range rapid.SliceOf(rapid.StringMatching(`[ab]{1,4}`)).Draw(t, "olds") {
			news[old] = fmt.Sprintf("<%d>", i)
			table.AddText(old, news[old])
		}
		var longestFirst []string
		for length := 4; length > 0; length-- {
			for old, new := range news {
				if len(old) == length {
					longestFirst = append(longestFirst, old, new)
				}
			}
		}
		text := rapid.StringMatching(`[abc]{0,12}`).Draw(t, "text")
		if got, want := table.Text(text), strings.NewReplacer(longestFirst...).Replace(text); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

// unsharedNodes counts the nodes of edited that it does not share with original.
func unsharedNodes(edited, original *index) int {
	if edited == original {
		return 0
	}
	count := 1
	for i, child := range edited.children {
		var before *index
		if original != nil {
			before = original.child(edited.firsts[i])
		}
		count += unsharedNodes(child, before)
	}
	return count
}

func TestAddingCostsLittleMoreInALargeTable(t *testing.T) {
	nodesMadeAt := func(size int) int {
		var table Table
		for i := range size {
			table.AddMinted(fmt.Sprint("old-id-", i), fmt.Sprint("new-id-", i), "id", "create")
		}
		longer := table
		longer.AddMinted("old-id-x", "new-id-x", "id", "create")
		return unsharedNodes(longer.pairs, table.pairs) + unsharedNodes(longer.Inverse().pairs, table.Inverse().pairs)
	}
	if small, large := nodesMadeAt(100), nodesMadeAt(1000); large > 2*small {
		t.Errorf("%d new nodes among 100 ids, and %d among 1000", small, large)
	}
}

func TestEqualShortIDsOfManyTools(t *testing.T) {
	var table Table
	table.AddMinted("1", "40", "id", "tools/call create_user")
	table.AddMinted("1", "50", "number", "tools/call create_project")
	table.AddMinted("1", "41", "id", "tools/call create_user")
	given := `{"id":1,"user_id":1,"project_id":1,"number":1,"limit":1,"url":"https://h/1","ratio":"2/1"}`
	want := `{"id":41,"user_id":41,"project_id":50,"number":50,"limit":1,"url":"https://h/41","ratio":"2/1"}`
	if got := string(table.JSON([]byte(given))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestMatchesAndOccurrences(t *testing.T) {
	var table Table
	table.AddMinted("123456", "new", "id", "create")
	matches := table.Matches([]byte(`{"a":"[123456]","b":0.123456,"c":"x123456"}`))
	if got := fmt.Sprint(matches, table.Occurrences("x123456")); got != "[{0 123456 new}] [{1 123456 new}]" {
		t.Errorf("got %s", got)
	}
}

func TestCutTexts(t *testing.T) {
	if got := CountCut([]byte(`["a…[2 more chars]","\u2026[3 more chars]","a…[2 more chars] and on","…[no more chars]"]`)); got != 2 {
		t.Errorf("counted %d", got)
	}
	for text, want := range map[string]bool{"abc": true, "a😀": true, "ab": false, "xbc": false} {
		if IsCutFrom("a…[2 more chars]", text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
