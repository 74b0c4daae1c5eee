package rawjson

import "testing"

func TestEditorBuildsOnEarlierEdits(t *testing.T) {
	editor := NewEditor([]byte(`{"a": [1, 2], "t": "{\"b\": 3}", "u": "[\u0034]", "d": 5, "d": 6}`))
	wrap := func(value []byte) []byte { return []byte("[" + string(value) + "]") }
	for _, path := range [][]any{
		{"a", 1}, {"a"}, {"a", 0, 0}, // a part, then the whole, then a part of the new whole
		{"t", "b"}, {"t", "b"},
		{"d"},
		{"u", 1}, {"a", -1}, {"a", "x"}, {0}, {nil}, {"d", 0, 0}, // these lead nowhere
	} {
		editor.EditAt(path, wrap)
	}
	const want = `{"a": [[[1], [2]]], "t": "{\"b\": [[3]]}", "u": "[\u0034]", "d": [5], "d": [6]}`
	if got := string(editor.Bytes()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
