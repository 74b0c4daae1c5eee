package rawjson

import (
	"fmt"
	"math"
	"testing"
)

func TestGet(t *testing.T) {
	raw := []byte(`{"a":1, "b":{"\u0063":"x\n"}, "a":[2, 3]}`)
	for _, tt := range []struct{ got, want string }{
		{string(Get(raw, "a")), `[2, 3]`}, // the last of duplicate keys
		{string(Get(raw, "a", "b")), ``},
		{string(Get(raw, "missing")), ``},
		{GetString(raw, "b", "c"), "x\n"},
		{GetString(raw, "a"), ""},
		{fmt.Sprintf("%s", Elements(Get(raw, "a"))), `[2 3]`},
		{fmt.Sprintf("%s", Elements([]byte(`[1,`))), `[]`},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

func TestEditAt(t *testing.T) {
	const raw = `{"a": [1, 2], "text":"{\"b\": 3}"}`
	for _, tt := range []struct {
		path []any
		want string
	}{
		{[]any{"a", 1}, `{"a": [1, 0], "text":"{\"b\": 3}"}`},
		{[]any{"text", "b"}, `{"a": [1, 2], "text":"{\"b\": 0}"}`},
		{[]any{"text", "missing"}, raw},
		{[]any{"a", 2}, raw},
	} {
		got := EditAt([]byte(raw), tt.path, func([]byte) []byte { return []byte("0") })
		if string(got) != tt.want {
			t.Errorf("%v: got %s, want %s", tt.path, got, tt.want)
		}
	}
}

func TestOpenAndClose(t *testing.T) {
	for _, tt := range []struct{ original, opened, edited, closed string }{
		{`{"t":"{\"z\": 1.0}"}`, `{"t":{"z":1.0}}`, `{"t":{"z":1,"a":2}}`, `{"t":"{\"z\": 1.0,\"a\":2}"}`},
		{`["[ 1 ]","[ 2 ]"]`, `[[1],[2]]`, `[[2],[1],[3]]`, `["[ 2 ]","[ 1 ]",[3]]`},
		{`[" [1]"]`, `[[1]]`, `[[5]]`, `["[5]"]`},
		{`["[1","1",""]`, `["[1","1",""]`, `[null]`, `[null]`},
	} {
		original := Decode([]byte(tt.original))
		opened, hadText := Open(original)
		if got := string(Encode(opened)); got != tt.opened || hadText != (tt.opened != tt.original) {
			t.Errorf("Open(%s) = %s, %v", tt.original, got, hadText)
		}
		if got := string(Encode(Close(Decode([]byte(tt.edited)), original))); got != tt.closed {
			t.Errorf("Close(%s) = %s, want %s", tt.edited, got, tt.closed)
		}
	}
}

func TestEncoding(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{string(Encode(map[string]any{"b": math.NaN(), "a": []any{1.5, 2, true}})), `{"a":[1.5,2,true],"b":null}`},
		{string(Marshal([]string{"<&>"})), `["<&>"]`},
		{string(Compact([]byte(`{ "a b": 1.0 }`))), `{"a b":1.0}`},
		{string(Quote("\t\r\x01")), `"\t\r\u0001"`},
		{ScalarText("a") + ScalarText(1.5) + ScalarText(true), "a1.5"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %s, want %s", tt.got, tt.want)
		}
	}
}

func TestInt(t *testing.T) {
	for _, tt := range []struct {
		raw  string
		want int
		ok   bool
	}{
		{`-7`, -7, true},
		{`1.5e2`, 150, true},
		{`1.5`, 0, false},
		{`1e30`, 0, false},
		{`"1"`, 0, false},
	} {
		got, ok := Int([]byte(tt.raw))
		if ok != tt.ok || (ok && got != tt.want) {
			t.Errorf("Int(%s) = %d, %v", tt.raw, got, ok)
		}
	}
}
