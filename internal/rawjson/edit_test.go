package rawjson

import (
	"slices"
	"testing"
)

func TestEditsKeepOtherBytes(t *testing.T) {
	raw := []byte(`{"z":1.10, "a":{"big":9007199254740993,"s":"<&>\u00e9"}}`)
	patched := Decode(raw).(map[string]any)
	patched["a"].(map[string]any)["new"] = []any{1}
	for _, tt := range []struct{ got, want string }{
		{string(Set(raw, []byte(`2`), "a", "big")), `{"z":1.10, "a":{"big":2,"s":"<&>\u00e9"}}`},
		{string(Set(raw, []byte(`2`), "b", "c")), `{"z":1.10, "a":{"big":9007199254740993,"s":"<&>\u00e9"},"b":{"c":2}}`},
		{string(Replace(raw, []byte(`2`), "b", "c")), string(raw)},
		{string(Set([]byte(`{}`), nil, "id")), `{"id":null}`},
		{string(Set([]byte(` {}`), []byte(`2`), "b")), ` {"b":2}`},
		{string(Delete([]byte(` {"a":1,"b":2}`), "a")), ` {"b":2}`},
		{string(Patch([]byte(`{"a":1, "b":2,"b":3}`), Decode([]byte(`{"b":4,"c":5,"d":6}`)))), `{ "b":2,"b":4,"c":5,"d":6}`},
		{string(Patch([]byte(`{"a":1}`), Decode([]byte(`{"b":2}`)))), `{"b":2}`},
		{ReplaceSurrogates(String([]byte(`"\ud800 \ud7ff"`))), "\ufffd \ud7ff"},
		{string(Delete(raw, "a")), `{"z":1.10}`},
		{string(Patch(raw, patched)), `{"z":1.10, "a":{"big":9007199254740993,"s":"<&>\u00e9","new":[1]}}`},
		{string(Patch([]byte(`[{"b":1,"a":2.0},3]`), Decode([]byte(`[3,{"a":2,"b":1}]`)))), `[3,{"b":1,"a":2.0}]`},
		{string(Quote(String([]byte(`"\ud800 \ud83d\ude00"`)))), `"\ud800 😀"`},
	} {
		if tt.got != tt.want {
			t.Errorf("got  %s\nwant %s", tt.got, tt.want)
		}
	}
}

func TestRequoteEditsTextInPlace(t *testing.T) {
	raw := []byte(`"\u00e9\nsecret\/x"`)
	got := Apply(raw, Requote(nil, raw, 0, []Edit{{Start: 3, End: 9, Text: `"q"`}}))
	if want := `"\u00e9\n\"q\"\/x"`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEachElement(t *testing.T) {
	for raw, want := range map[string][]string{`[1, [2],"3"]`: {`1`, `[2]`, `"3"`}, `[]`: nil, `{"a":1}`: nil} {
		var got []string
		for element := range EachElement([]byte(raw)) {
			got = append(got, string(element))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", raw, got)
		}
	}
}

func TestHashIsByValue(t *testing.T) {
	for _, tt := range []struct {
		a, b  string
		equal bool
	}{
		{`{"a":1,"b":"é"}`, `{ "b":"\u00e9", "a":1.0 }`, true},
		{`1500`, `1.5e3`, true},
		{`0.10`, `1e-1`, true},
		{`-0`, `0.0`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`1e999999999`, `1e999999998`, false},
		{`1`, `"1"`, false},
		{`[1,2]`, `[2,1]`, false},
		{`{"a":1,"b":2}`, `{"a":2,"b":1}`, false},
		{`"\ud800"`, `"\ud801"`, false},
	} {
		if got := Hash([]byte(tt.a)) == Hash([]byte(tt.b)); got != tt.equal {
			t.Errorf("%s equals %s: got %v", tt.a, tt.b, got)
		}
	}
}
